import re
from pathlib import Path

import pytest

from mocap_bringup.cli import COMMANDS, GROUPS, main
from mocap_drivers.catalog import DRIVERS, SIMULATED

ROOT = Path(__file__).parents[3]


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
        (["bench"], "needs one of: relay, ramp"),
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


def test_links_between_the_docs_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                slugs = {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}
                assert anchor in slugs, f"{page.name} links to {file}#{anchor}"
