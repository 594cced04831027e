"""Every page of the manual: its links, show files and command lines."""

import re
import shlex
from types import SimpleNamespace

import pytest

from harness.manual import FENCED, PAGES, ROOT, blocks, commands
from mocap_bringup import arguments
from mocap_bringup.cli import COMMANDS, GROUPS, main
from mocap_bringup.commands import send, sim
from mocap_bringup.show import load_show

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
SHOWS = sorted((ROOT / "src/mocap_bringup/shows").glob("*.yaml"))


def prose(page):
    return FENCED.sub("", page.read_text())


def links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_to():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert {file for file in ROOT.glob("docs/**/*") if file.is_file()} - linked == set()


def test_every_show_loads(tmp_path):
    """Those in CONTRIBUTING.md need a driver or a game, which test_adding_*.py add."""
    pages = [page for page in PAGES if page.name != "CONTRIBUTING.md"]
    shows = [(page, show) for page in pages for show in blocks(page.read_text(), "yaml")]
    assert len(shows) > 25
    for page, show in shows:
        file = tmp_path / f"{page.stem}.yaml"
        file.write_text(show)
        load_show(file)


class Parsed(Exception):
    """The whole command line was accepted."""


@pytest.fixture
def parse(monkeypatch):
    """Takes a command through the real parsers, and stops before it does anything."""
    parse_args, read_settings = arguments.Parser.parse_args, arguments.read_settings

    def parse_then_stop(parser, words):
        parsed = parse_args(parser, words)
        # These two hand what follows the device to a second parser, then read its settings.
        if parser.prog.split()[1] not in ("sim", "send"):
            raise Parsed
        return parsed

    def read_then_stop(*given):
        read_settings(*given)
        raise Parsed

    monkeypatch.setattr(arguments.Parser, "parse_args", parse_then_stop)
    # Not in `arguments` itself: a command first imported meanwhile would keep it for good.
    stopping = SimpleNamespace(**vars(arguments) | {"read_settings": read_then_stop})
    for command in (sim, send):
        monkeypatch.setattr(command, "options", stopping)

    def accepted(words):
        try:
            return main(words) == 0
        except Parsed:
            return True
        except SystemExit as ending:  # --help
            return ending.code == 0

    return accepted


def mocap_lines(text):
    for words in commands(text):
        if words[:3] == ["py", "-m", "mocap_bringup"]:
            yield words[3:]
        elif words[0].rpartition("/")[2] == "mocap":
            yield words[1:]


def test_every_command_line_parses(parse):
    lines = [words for page in PAGES for words in mocap_lines(page.read_text())]
    for show in SHOWS:
        commented = re.findall(r"^#  +mocap (.*?)(?:  .*)?$", show.read_text(), re.MULTILINE)
        lines += map(shlex.split, commented)
    assert len(lines) > 60
    assert [words for words in lines if not parse(words)] == []


@pytest.mark.parametrize("line", ["run a.yaml --quick", "sim xsens a.bvh --type 05", "coach"])
def test_a_wrong_command_line_would_be_noticed(parse, line):
    assert not parse(line.split())


def test_commands_and_options_named_in_prose_exist(capsys):
    mentions = {
        tuple(mention.split())
        for page in PAGES
        for mention in re.findall(r"`(?:\./)?mocap ([a-z][^`]*)`", prose(page))
    }
    assert len(mentions) > 30
    for name, *rest in sorted(mentions):
        assert name in COMMANDS
        takes_a_word = name in (*GROUPS, "sim", "send", "gesture") and rest and rest[0].islower()
        if name in ("node", "shell", "test") or (name in GROUPS and not takes_a_word):
            continue
        with pytest.raises(SystemExit):
            main([name, *rest[: 1 if takes_a_word else 0], "--help"])
        known = re.findall(r"--[\w-]+", capsys.readouterr().out)
        assert set(re.findall(r"--[\w-]+", " ".join(rest))) <= set(known), (name, rest)


def test_what_the_examples_import_exists():
    pytest.importorskip("rclpy", reason="needs ROS")
    code = "".join(block for page in PAGES for block in blocks(page.read_text(), "python"))
    lines = set(re.findall(r"^from mocap_(?!drivers\.beacon)\S+ import .*", code, re.MULTILINE))
    assert len(lines) > 10
    for line in lines:
        exec(line, {})
