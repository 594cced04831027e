"""What `./mocap` runs: bring the checkout up to date, then become the real command."""

import os
import signal
import sys

from checkout.errors import SetupError
from checkout.plan import prepare


def main() -> int:
    # Unwinding stops the installer that is running, which dying at once would not.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        python, environment = prepare(*sys.argv[1:2])
    except SetupError as error:
        print(f"mocap: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nmocap: set-up stopped; run the command again to carry on", file=sys.stderr)
        return 130
    os.execve(python, [str(python), "-m", "mocap_bringup", *sys.argv[1:]], environment)


if __name__ == "__main__":
    sys.exit(main())
