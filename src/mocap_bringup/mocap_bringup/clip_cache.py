"""Real recordings for the demo, downloaded once to the user's cache."""

import hashlib
import http.client
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mocap_bringup import clip_list
from mocap_bringup.clip_list import Clip
from mocap_core.errors import MocapError
from mocap_core.text_files import replacing
from mocap_core.user_folders import cache_folder

HOST = "https://raw.githubusercontent.com"
CREDIT = (
    "The data used in this project was obtained from mocap.cs.cmu.edu. "
    "The database was created with funding from NSF EIA-0196217."
)
TERMS = (
    "BVH conversions by Bruce Hahne. Free for research and commercial products; "
    "the data itself may not be resold, even converted."
)

_BLOCK = 2**16
_PATIENCE_S = 30


class Unreachable(MocapError):
    """The server cannot be reached, so the other clips need not be tried."""


class _Redirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req: Any, fp: Any, *rest: Any) -> Any:
        fp.close()  # Or urllib would read its body, however long
        return super().redirect_request(req, fp, *rest)


def folder() -> Path:
    return cache_folder() / "clips"


def cached_clips() -> list[Path]:
    """The clips that are there, by name. It reads none of them: a clip appears only once whole."""
    paths = {folder() / clip.name: clip.size for clip in clip_list.CLIPS}
    return sorted(
        path for path, size in paths.items() if path.is_file() and path.stat().st_size == size
    )


def is_sound(clip: Clip) -> bool:
    """Whether the cache holds exactly this clip."""
    try:
        return hashlib.sha256((folder() / clip.name).read_bytes()).hexdigest() == clip.sha256
    except OSError:
        return False


def prepare() -> None:
    """Makes the folder, with the credit beside the clips."""
    try:
        folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MocapError(f"cannot make {folder()}: {error.strerror}") from None
    with replacing(folder() / "CREDIT.txt") as file:
        file.write(f"{CREDIT}\n{TERMS}\n".encode())


def download(clip: Clip, host: str, progress: Callable[[int], None]) -> None:
    """Fetches and checks one clip. `progress` is told how many of its bytes have come."""
    content = bytearray()
    for block in _blocks(f"{host.rstrip('/')}/{urllib.parse.quote(clip.path)}", clip.name):
        content += block
        if len(content) > clip.size:
            break
        progress(len(content))
    if len(content) != clip.size:
        found = len(content) if len(content) < clip.size else "more"
        raise MocapError(f"{clip.name}: expected {clip.size} bytes, but got {found}")
    if hashlib.sha256(content).hexdigest() != clip.sha256:
        raise MocapError(f"{clip.name}: the checksum is wrong, so it was not kept")
    with replacing(folder() / clip.name) as file:
        file.write(content)


def _blocks(url: str, name: str) -> Iterator[bytes]:
    try:
        with urllib.request.build_opener(_Redirects).open(url, timeout=_PATIENCE_S) as response:
            while block := response.read(_BLOCK):
                yield block
    except urllib.error.HTTPError as error:
        raise MocapError(f"{name}: the server answered {error.code} {error.reason}") from None
    except urllib.error.URLError as error:
        server = urllib.parse.urlsplit(url).netloc
        raise Unreachable(f"cannot reach {server}: {error.reason}") from None
    except (OSError, http.client.HTTPException) as error:
        raise MocapError(f"{name}: the download broke off: {str(error).strip()!r}") from None
