"""Serving the show's asset folder, and nothing else."""

import asyncio
from pathlib import Path

from aiohttp import web

from mocap_core.asset_names import MODELS, stays_inside

AVATARS = "avatars"
MAX_AVATARS = 200
# Only what a glTF file can refer to: the folder may well be the one that holds the show's secret.
TYPES = {
    ".glb": "model/gltf-binary",
    ".vrm": "model/gltf-binary",
    ".gltf": "model/gltf+json",
    ".bin": "application/octet-stream",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".ktx2": "image/ktx2",
}
CACHING = "private, max-age=60"
"""After that a browser asks again, and is told if its copy still holds."""


class Assets:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def avatars(self) -> list[str]:
        """Those that a participant may choose."""
        try:
            files = sorted((self._folder / AVATARS).iterdir()) if self._folder else []
        except OSError:
            return []
        names = (f"{AVATARS}/{file.name}" for file in files if file.suffix.lower() in MODELS)
        return [name for name in names if self._find(name)][:MAX_AVATARS]

    async def serve(self, name: str) -> web.StreamResponse:
        if self._folder is None:
            raise web.HTTPNotFound(text="this gateway has no asset folder; see its assets setting")
        if not (file := await asyncio.to_thread(self._find, name)):
            raise web.HTTPNotFound(text="the asset folder has no such model or texture")
        headers = {"Content-Type": TYPES[file.suffix.lower()], "Cache-Control": CACHING}
        return web.FileResponse(file, headers=headers)

    def _find(self, name: str) -> Path | None:
        if not (self._folder and stays_inside(name)):
            return None
        try:
            file = (self._folder / name).resolve()  # A link may lead out
            inside = file.is_relative_to(self._folder.resolve())
            return file if inside and file.suffix.lower() in TYPES and file.is_file() else None
        except (OSError, RuntimeError):  # The second is a loop of links
            return None
