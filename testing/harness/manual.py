"""The manual's pages, and the code blocks and commands in them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "clients/unity/README.md"])
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def blocks(text, *languages):
    return [block for language, block in FENCED.findall(text) if language in languages]


def section(text, heading):
    """From a `##` heading to the next."""
    (found,) = re.findall(rf"^## {heading}\n(.*?)(?=^## |\Z)", text, re.DOTALL | re.MULTILINE)
    return found


def commands(text):
    """The words of each command in the shell blocks, without comments and redirections."""
    scripts = blocks(text, "sh", "powershell")
    scripts += re.findall(r"^\$ (.*)", "".join(blocks(text, "console")), re.MULTILINE)
    lines = re.sub(r"[\\`]\n", "", "\n".join(scripts)).replace(" && ", "\n").splitlines()
    words = (shlex.split(re.sub(r" [>|&].*", "", line), comments=True) for line in lines)
    return list(filter(None, words))
