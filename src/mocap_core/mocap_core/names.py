"""Telling namesakes apart."""

import itertools
from collections.abc import Container


def unique(name: str, taken: Container[str], separator: str = "_") -> str:
    """`name`, numbered from 2 if it is taken."""
    numbered = (f"{name}{separator}{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)
