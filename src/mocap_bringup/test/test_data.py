"""`mocap data`, against a server on this machine."""

import csv
import hashlib
import http.server
import sys
import threading

import pytest

from harness.needs import free_port
from mocap_bringup import clip_cache, clip_list
from mocap_bringup.cli import main
from mocap_bringup.clip_list import CLIPS, Clip
from mocap_core.text_files import read_bytes

FILES = {"/o/r/c/a b.bvh": b"first" * 40_000, "/o/r/c/z.bvh": b"second" * 100}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.replace("%20", " ")
        self.server.asked.append(path)
        if path.startswith("/moved/"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/moved"))
            self.send_header("Content-Length", str(10**12))
            return self.end_headers()
        if (content := self.server.files.get(path)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(max(len(content), len(FILES[path]))))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for the real host in every test."""
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = dict(FILES), []
        clips = tuple(
            Clip(name, path[1:], len(content), hashlib.sha256(content).hexdigest())
            for name, (path, content) in zip(("a.bvh", "z.bvh"), FILES.items(), strict=True)
        )
        monkeypatch.setattr(clip_list, "CLIPS", clips)
        monkeypatch.setattr(clip_cache, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def kept():
    return sorted(path.name for path in clip_cache.folder().iterdir())


def test_a_redirect_is_followed_without_reading_its_body():
    assert main(["data", "--mirror", f"{clip_cache.HOST}/moved"]) == 0
    assert [path.read_bytes() for path in clip_cache.cached_clips()] == list(FILES.values())


def test_clips_are_downloaded_once_with_their_credit(server, capsys):
    assert clip_cache.cached_clips() == []
    assert main(["data"]) == 0
    assert [path.read_bytes() for path in clip_cache.cached_clips()] == list(FILES.values())
    assert "mocap.cs.cmu.edu" in capsys.readouterr().out
    assert "NSF EIA-0196217" in (clip_cache.folder() / "CREDIT.txt").read_text()
    assert main(["data"]) == 0
    assert server.asked == list(FILES)


def test_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main(["data"])
    assert "\r[1/2] a.bvh  [#######                 ] 0.1 of 0.2 MB" in capsys.readouterr().out


def test_clips_can_be_picked_and_listed(server, capsys):
    assert main(["data", "z"]) == main(["data", "--list"]) == 0
    assert server.asked == ["/o/r/c/z.bvh"]
    *_, first, second = capsys.readouterr().out.splitlines()
    assert (first.split()[::3], second.split()[::3]) == (["a", "missing"], ["z", "cached"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"wrong" * 40_000, "the checksum is wrong"),
        (b"first" * 100, "expected 200000 bytes, but got 500"),
        (b"first" * 40_001, "but got more"),
        (None, "the server answered 404"),
    ],
    ids=["altered", "cut short", "too long", "gone"],
)
def test_a_bad_clip_is_not_kept_and_only_it_is_retried(server, capsys, content, cause):
    server.files["/o/r/c/a b.bvh"] = content
    assert main(["data"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert kept() == ["CREDIT.txt", "z.bvh"]
    server.files, server.asked = FILES, []
    assert main(["data"]) == 0
    assert server.asked == ["/o/r/c/a b.bvh"]


def test_an_interrupted_download_leaves_nothing():
    def interrupt(received):
        raise KeyboardInterrupt

    clip_cache.prepare()
    with pytest.raises(KeyboardInterrupt):
        clip_cache.download(clip_list.CLIPS[0], clip_cache.HOST, interrupt)
    assert kept() == ["CREDIT.txt"]


def test_a_clip_damaged_in_the_cache_is_replaced():
    main(["data"])
    (clip_cache.folder() / "z.bvh").write_bytes(b"x" * 600)
    main(["data"])
    assert (clip_cache.folder() / "z.bvh").read_bytes() == FILES["/o/r/c/z.bvh"]


def test_bad_input_is_named(capsys):
    for arguments, cause in (
        (["--mirror", f"http://127.0.0.1:{free_port()}"], "cannot reach 127.0.0.1"),
        (["--mirror", "not a url"], "expected an http or https URL"),
        (["99_99"], "unknown clip '99_99'"),
    ):
        assert main(["data", *arguments]) == 2
        assert cause in capsys.readouterr().err


def test_the_list_matches_the_recordings_and_their_sources(data):
    rows = csv.DictReader((data / "sources.tsv").read_text().splitlines(), delimiter="\t")
    wanted = set()
    for row in rows:
        if row["file"].startswith("cmu/bvh/") and row["note"].startswith("unchanged"):
            content = read_bytes(data / row["file"])
            name = row["file"].removeprefix("cmu/bvh/").removesuffix(".xz")
            path = "/".join(row[column] for column in ("repository", "commit", "path"))
            wanted.add(Clip(name, path, len(content), hashlib.sha256(content).hexdigest()))
    assert set(CLIPS) == wanted
