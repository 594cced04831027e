import pytest

from mocap_bringup.cli import COMMANDS, GROUPS, main
from mocap_drivers.catalog import DRIVERS, SIMULATED


@pytest.mark.parametrize(
    "command",
    [
        *(name for name in COMMANDS if name not in GROUPS),
        *(f"{group} {name}" for group, names in GROUPS.items() for name in names),
        *(f"send {driver}" for driver in DRIVERS),
        *(f"sim {driver}" for driver in SIMULATED),
    ],
)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as ending:
        main([*command.split(), "--help"])
    assert ending.value.code == 0
    assert capsys.readouterr().out.startswith(f"usage: mocap {command}")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["dmeo"], "did you mean 'demo'"),
        (["bench"], "needs one of: relay, world, ramp"),
        (["eval", "bdy"], "did you mean 'body'"),
        (["send", "xsens", "localhost", "--port", "0"], "--port: must be at least 1"),
        (["watch", "localhost", "--seconds", "nan"], "expected a number"),
        (["convert"], "required"),
        (["shell", "no-such-program"], "cannot run no-such-program"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(arguments, cause, capsys):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("node", "cause"),
    [("mocap_bdy body", "did you mean 'mocap_body'"), ("mocap_viz rviz", "choose from joint_pose")],
)
def test_an_unknown_node_gets_the_choices(node, cause, capsys):
    pytest.importorskip("rclpy", reason="needs ROS")
    assert main(["node", *node.split()]) == 2
    assert cause in capsys.readouterr().err
