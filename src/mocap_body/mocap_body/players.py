"""What is remembered of each player: a row of one table, so that a batch is one gather."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from mocap_body.method import State
from mocap_core.arrays import Bools, Ints
from mocap_core.frames import NANOSECONDS, REWIND_NS, BodyFrame

Key: TypeAlias = tuple[str, str]
"""(source, id)."""

_CLOCK = [
    ("known", bool),
    ("epoch", np.uint64),
    ("stamp_ns", np.int64),
    ("gap_s", float),  # From the frame before; infinite if there was none
    ("silent_s", float),
]
_MOST_GROUPS = 4096


class Players:
    """Records with the given fields, beside those of `_CLOCK`. A newcomer's is all zeros."""

    def __init__(self, fields: list[Any]) -> None:
        self._record = _aligned(np.dtype(_CLOCK + fields))
        # As bytes: NumPy would copy records a field at a time, which takes ten times as long.
        self._bytes: Ints = np.zeros((0, self._record.itemsize), np.uint8)
        self._rows: dict[Key, int] = {}
        self._free_rows: list[int] = []
        self._groups: dict[tuple[str, tuple[str, ...]], list[int]] = {}

    def __contains__(self, key: Key) -> bool:
        return key in self._rows

    @property
    def keys(self) -> list[Key]:
        return list(self._rows)

    def row(self, key: Key) -> int:
        if key not in self._rows:
            if not self._free_rows:
                size = len(self._bytes)
                self._bytes = np.pad(self._bytes, ((0, size + 1), (0, 0)))
                self._free_rows = list(range(size, len(self._bytes)))
            self._rows[key] = self._free_rows.pop()
            self._bytes[self._rows[key]] = 0
        return self._rows[key]

    def rows(self, source: str, ids: tuple[str, ...]) -> list[int]:
        """Where these players' records are. Those who have none are given one."""
        if (rows := self._groups.get((source, ids))) is None:
            if len(self._groups) >= _MOST_GROUPS:
                self._groups.clear()
            rows = self._groups[source, ids] = [self.row((source, id)) for id in ids]
        return rows

    def turns(self, frames: Sequence[BodyFrame]) -> list[list[int]]:
        """The frames' indices in batches, to be taken in order, that hold no player twice."""
        batches: list[list[int]] = []
        taken: list[set[int]] = []
        for index, frame in enumerate(frames):
            rows, turn = self.rows(frame.origin.source, frame.ids), len(batches)
            while turn and taken[turn - 1].isdisjoint(rows):
                turn -= 1
            if turn == len(batches):
                batches.append([])
                taken.append(set())
            batches[turn].append(index)
            taken[turn].update(rows)
        return batches

    def admit(self, frames: Sequence[BodyFrame]) -> tuple[Bools, Ints, State]:
        """Which bodies of one batch are news, and the rows and records of those.

        The rules are those of `mocap_core.frames.Continuity`, for a whole batch at once.
        """
        rows = np.array([r for f in frames for r in self.rows(f.origin.source, f.ids)], np.intp)
        counts = [len(frame.ids) for frame in frames]
        epochs = np.repeat(np.array([frame.origin.epoch for frame in frames], np.uint64), counts)
        stamps = np.repeat(np.array([frame.origin.stamp_ns for frame in frames], np.int64), counts)
        table = self._records(self._bytes)
        gap_ns = stamps - table["stamp_ns"][rows]
        restart = ~table["known"][rows] | (epochs != table["epoch"][rows]) | (gap_ns < -REWIND_NS)
        fresh = restart | (gap_ns > 0)
        self._bytes[rows[restart]] = 0
        rows = rows[fresh]
        state = self.read(rows)
        state["known"], state["silent_s"] = True, 0
        state["epoch"], state["stamp_ns"] = epochs[fresh], stamps[fresh]
        state["gap_s"] = np.where(restart, np.inf, gap_ns / NANOSECONDS)[fresh]
        return fresh, rows, state

    def read(self, rows: Ints | list[int]) -> State:
        """A copy of some records, to be changed and given to `write`."""
        return self._records(self._bytes[rows])

    def write(self, rows: Ints | list[int], state: State) -> None:
        self._bytes[rows] = state.view(np.uint8).reshape(len(state), self._record.itemsize)

    def age(self, seconds: float, limit_s: float) -> list[Key]:
        """Lets time pass, and returns those who have now been silent for longer than the limit."""
        silent_s = self._records(self._bytes)["silent_s"]
        silent_s += seconds
        return [key for key, row in self._rows.items() if silent_s[row] > limit_s]

    def forget(self, key: Key) -> None:
        if key in self._rows:
            self._free_rows.append(self._rows.pop(key))
            self._groups.clear()

    def _records(self, rows_of_bytes: State) -> State:
        return rows_of_bytes.view(self._record)[:, 0]


def _aligned(kind: np.dtype[Any]) -> np.dtype[Any]:
    """The same fields with padding. NumPy copies unaligned numbers before each use."""
    if kind.subdtype:
        return np.dtype((_aligned(kind.subdtype[0]), kind.subdtype[1]))
    if kind.names:
        return np.dtype([(name, _aligned(kind[name])) for name in kind.names], align=True)
    return kind
