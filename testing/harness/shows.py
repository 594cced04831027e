"""Whole shows under test."""

import json

import psutil


class Watcher:
    """What `mocap watch --json` has printed so far."""

    def __init__(self, processes, url):
        self._process = processes.mocap("watch", url, "--json")
        self._read = 0
        self._items = []

    def frames(self):
        return [item["performers"] for item in self._update() if "performers" in item]

    def objects(self):
        """Every sighting of a ball or a prop."""
        frames = (item for item in self._update() if "performers" in item)
        return [thing for frame in frames for thing in frame["objects"].values()]

    def events(self, kind):
        return [item for item in self._update() if item.get("event") == kind]

    def performers(self):
        return {name for frame in self.frames() for name in frame}

    def _update(self):
        *lines, _unfinished = self._process.output.split("\n")
        self._items += [json.loads(line) for line in lines[self._read :] if line.startswith("{")]
        self._read = len(lines)
        return self._items


def children(process):
    return psutil.Process(process.pid).children(recursive=True)


def node_process(show, name):
    """The running node of this name, or None."""
    for child in children(show):
        try:
            if f"__node:={name}" in " ".join(child.cmdline()).split():
                return child
        except psutil.NoSuchProcess:
            pass
    return None


def is_running(process):
    """A container may have nobody to collect its zombies."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
