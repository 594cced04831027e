#!/bin/sh
# Resolves each .in list into a hashed lock. Arguments go to uv, for example --upgrade.
set -eu
cd "$(dirname "$0")"
for list in uv node base ros train; do
  "${UV:-../.venv/bin/uv}" pip compile --quiet --universal --python-version 3.10 \
    --generate-hashes --no-header --no-annotate "$list.in" --output-file "$list.txt" "$@"
done
