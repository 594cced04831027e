"""Who may see whom.

A client's *rank* follows from its role. A performer is a secret from every rank below the one that
their role's `seen_by` names. The stage gives a body its role's name, so secrets go by name.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from mocap_core.frames import AUDIENCE, is_audience

SEEN_BY = ("everyone", "performers", "operators")
"""By rank."""
RANKS = range(len(SEEN_BY))
LINK = len(SEEN_BY)
"""The rank of the edges, which are told the secrets in order to keep them."""
LINGER_S = 3.0
"""A name that leaves the cast stays secret until its last frames and its `leave` have gone by."""

Secrets = Mapping[str, int]
"""The least rank that may see each name. `AUDIENCE` stands for all of the audience's bodies."""


def rank_of(seen_by: str) -> int:
    """A word that we do not know hides the most."""
    return SEEN_BY.index(seen_by or SEEN_BY[0]) if seen_by in ("", *SEEN_BY) else RANKS[-1]


class CastSecrets:
    """The secrets that follow from the casts so far."""

    def __init__(self) -> None:
        self._cast: dict[str, int] = {}
        self._lapsing: dict[str, tuple[int, float]] = {}

    def recast(self, seen_by: Mapping[str, str], now: float) -> None:
        self._lapsing |= {name: (rank, now + LINGER_S) for name, rank in self._cast.items()}
        self._cast = {name: rank_of(word) for name, word in seen_by.items()}

    def at(self, now: float) -> Secrets:
        self._lapsing = {name: each for name, each in self._lapsing.items() if now < each[1]}
        ranks = {name: rank for name, (rank, _) in self._lapsing.items()} | self._cast
        return {name: rank for name, rank in ranks.items() if rank}


def event_rank(event: Mapping[str, Any], secrets: Secrets) -> int:
    """The least rank that may hear of an event: that of the most secret performer in it."""
    marked = rank_of(event.get("seen_by", ""))
    # These are for everyone, even if they have a role's name in them.
    if not secrets or event["kind"] in ("cue", "reaction"):
        return marked
    if event["kind"] == "chat":
        return max(marked, secrets.get(event["performer"], 0))
    if is_audience(str(event["details"].get("source"))):
        marked = max(marked, secrets.get(AUDIENCE, 0))
    return max(marked, *(secrets.get(t, 0) for t in _texts([event["performer"], event["details"]])))


def censored(key: str, value: Any, secrets: Secrets, rank: int) -> Any:
    """A fact as `rank` may know it: it names no player or holder who is a secret."""
    if secrets and value and key == "props":
        unnamed = {"holder": "someone"}
        return [p | unnamed if secrets.get(p["holder"], 0) > rank else p for p in value]
    if not (secrets and value and key.startswith("score/")):
        return value
    players = value.get("players", ())
    hidden = {row for row, name in enumerate(players) if secrets.get(name, 0) > rank}
    columns = (column for column in ("players", "points", "attempts") if column in value)
    return value | {c: [v for row, v in enumerate(value[c]) if row not in hidden] for c in columns}


def _texts(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if isinstance(item := waiting.pop(), str):
            yield item
        elif isinstance(item, dict):
            waiting += [*item, *item.values()]
        elif isinstance(item, list):
            waiting += item
