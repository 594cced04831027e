import sys

from mocap_bringup.cli import main

sys.exit(main())
