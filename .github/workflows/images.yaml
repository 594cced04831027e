name: Images

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  images:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      COMPOSE_FILE: docker/compose.yaml
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Build both images, which runs colcon test
        run: docker compose build

      - name: Start the show, NATS and the edges
        run: docker compose up --wait --wait-timeout 300 show edge1 edge2

      - name: Watch the show through each edge
        run: |
          token=$(docker compose run --rm -T invite token /show/show.yaml --bare)
          for edge in edge1 edge2; do
            docker compose run --rm -T invite \
              watch "http://$edge:3000" --token "$token" --json --seconds 10 > "$edge.jsonl"
            grep -q Shooter "$edge.jsonl"
          done

      - name: Show the logs
        if: failure()
        run: docker compose logs nats show edge1 edge2
