"""The `mocap` command."""

import importlib
import io
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from mocap_bringup.arguments import Parser
from mocap_core.errors import BAD_INPUT, MocapError, unknown

COMMANDS = {
    "demo": "run the built-in show and open it in a browser",
    "run": "run a show file",
    "check": "validate a show file",
    "watch": "follow a show from the terminal",
    "call": "call a service of a running show, as its operator",
    "token": "make an invite link",
    "edge": "serve an audience from NATS, without ROS",
    "record": "record a running show to a take",
    "replay": "play a take",
    "convert": "convert a motion file",
    "play": "run a game offline on recordings",
    "coach": "write a report on the shots in a recording",
    "eval": "score inferred bodies or detected events against recordings",
    "train": "make a model from recordings",
    "gesture": "teach a gesture from recordings, or look for it in them",
    "sim": "play a recording as a device would send it",
    "send": "perform in a remote show from a device here, without ROS",
    "calibrate": "calibrate a source of a running show",
    "doctor": "check the installation, a show's devices, and a running graph",
    "data": "download real recordings for the demo",
    "bench": "measure performance against its targets",
    "node": "run one node alone, as ros2 run would",
    "shell": "run your own program, or a shell, with ROS and these packages at hand",
    "test": "run the linters, the type checkers and all tests",
}
GROUPS = {
    "bench": {
        "relay": "the relay's size, cost, scale and latency",
        "world": "voice and video on a narrow line, and an audience of 100 with bodies",
        "ramp": "add avatars until data is lost",
        "drivers": "four Xsens actors at 240 Hz",
        "body": "the cost of inferring bodies, from 1 player to 1,000",
        "sports": "ten players at 120 Hz",
        "record": "record 100 avatars at 60 Hz",
        "soak": "kill each part, lose packets, and run for half an hour",
    },
    "eval": {
        "body": "hide all but head and hands, infer the rest, and compare",
        "sports": "compare detected shots, dribbles and kicks with labels",
    },
    "train": {
        "body": "the network that infers a body from three points",
        "matching": "the database for motion matching",
        "shots": "the network that tells whether a player still has the ball",
    },
}
"""Commands that take a second word. Each is a folder in `commands`."""
PROJECTS = {
    **{name: name for name in ("matplotlib", "mcap", "numba", "openvr")},
    "nats": "nats-py",
    "pythonosc": "python-osc",
    "sklearn": "scikit-learn",
}
"""What pip calls the modules that are most often missing."""
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A performer's name may hold letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    _announce_installation()
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except MocapError as error:
        print(f"mocap: {error}", file=sys.stderr)
        return BAD_INPUT
    except ModuleNotFoundError as error:
        print(f"mocap: {_lacking(error.name or '')}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("mocap: there is not enough memory for this; see docs/limits.md", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # A reader such as `head` has had enough. Python would complain as it flushed at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _announce_installation() -> None:
    """A wheel puts its nodes and messages under Python's prefix, which has no file to source."""
    if Path(sys.prefix, "share", "mocap_bringup").is_dir():
        others = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
        prefixes = dict.fromkeys(filter(None, [sys.prefix, *others]))
        os.environ["AMENT_PREFIX_PATH"] = os.pathsep.join(prefixes)


def _lacking(module: str) -> str:
    """For a library that an install without ROS, an extra or rosdep leaves out."""
    library = module.partition(".")[0]
    if library in ("rclpy", "ament_index_python") or library.endswith(("_msgs", "_srvs")):
        return f"this command needs ROS 2, and there is no {library} here; see docs/setup.md"
    if library in PROJECTS:
        return f"this command needs the Python module {library}: pip install {PROJECTS[library]}"
    return f"this command needs the Python module {module}, which is not installed"


def _dispatch(argv: list[str], choices: Mapping[str, str] = COMMANDS, group: str = "") -> int:
    if group and not argv:
        raise MocapError(f"{group} needs one of: {', '.join(choices)}")
    if not argv or argv[0] in ("-h", "--help", "help"):
        print(f"usage: {f'mocap {group}'.strip()} COMMAND [--help]\n")
        print(*(f"  {name:11}{summary}" for name, summary in choices.items()), sep="\n")
        return 0
    name, *rest = argv
    if name not in choices:
        raise MocapError(unknown(f"{group} command".strip(), name, choices))
    if not group and name in GROUPS:
        return _dispatch(rest, GROUPS[name], name)
    words = [*group.split(), name]
    if group == "bench":
        # As in a show's nodes: idle BLAS threads spin, which would count as work.
        # NumPy reads this once, on import.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imported late, so that each command starts fast and those that need no ROS work without.
    command = importlib.import_module(".".join(["mocap_bringup.commands", *words]))
    parser = Parser(prog=" ".join(["mocap", *words]), description=choices[name])
    command.add_arguments(parser)
    return int(command.run(parser.parse_args(rest)))
