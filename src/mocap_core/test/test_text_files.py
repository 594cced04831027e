import lzma

import pytest

from mocap_core.errors import MocapError
from mocap_core.text_files import read_text, replacing

TEXT = "name: Zoë\nport: 3000\n"


@pytest.mark.parametrize("pack", [bytes, lzma.compress])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, newline, pack):
    (tmp_path / "file").write_bytes(pack(TEXT.replace("\n", newline).encode(encoding)))
    assert read_text(tmp_path / "file") == TEXT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lzma.compress(TEXT.encode())[:-9], "damaged or cut short"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "file:1: not Unicode text"),
        (b"Kaydara FBX Binary  \0\x1a\0\x01", "not a text file"),
        (TEXT.encode("utf-16")[:-1], "file:2: not Unicode text"),
        (f"\n{TEXT}".encode("cp1252"), "file:2: not Unicode text; .* save it as UTF-8"),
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


@pytest.mark.parametrize("typed", ["TAKES/Zo\xeb.bvh", "takes/zo\xeb.BVH", "takes/Zoe\u0308.bvh"])
def test_a_path_that_only_windows_or_macos_would_find_is_explained(tmp_path, typed):
    (tmp_path / "takes").mkdir()
    (tmp_path / "takes" / "Zo\xeb.bvh").write_text(TEXT)
    if (tmp_path / typed).exists():
        pytest.skip("this file system finds it")
    with pytest.raises(MocapError, match=r"'(takes|Zo\xeb\.bvh)' differs only in letter case"):
        read_text(tmp_path / typed)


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
