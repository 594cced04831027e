import lzma

import pytest

from mocap_core import text_files
from mocap_core.errors import MocapError
from mocap_core.text_files import read_text, replacing

TEXT = "name: Zoë\nport: 3000\n"


@pytest.mark.parametrize("pack", [bytes, lzma.compress])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, newline, pack):
    (tmp_path / "file").write_bytes(pack(TEXT.replace("\n", newline).encode(encoding)))
    assert read_text(tmp_path / "file") == TEXT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lzma.compress(TEXT.encode())[:-9], "damaged or cut short"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (TEXT.encode("utf-16")[:-1], "file:2: the text is damaged"),
    ],
)
def test_damage_is_named(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(MocapError, match=cause):
        read_text(tmp_path / "file")


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(MocapError, match="absent: No such file"):
        read_text(tmp_path / "absent")
    with pytest.raises(MocapError, match="Is a directory"):
        read_text(tmp_path)


def test_a_small_xz_cannot_fill_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_BYTES", 2**20)
    (tmp_path / "bomb").write_bytes(lzma.compress(b"0" * 2**20, preset=0) * 5000)
    with pytest.raises(MocapError, match="holds more than 1 MB"):
        read_text(tmp_path / "bomb")


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_replacing_keeps_links_and_permissions(tmp_path):
    path, link = tmp_path / "file", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
