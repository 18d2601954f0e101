"""Random draws that depend on their place in the story and on nothing else."""

from hashlib import blake2b
from random import Random


def derive_seed(*place: object) -> int:
    """The same number for the same place, in any process. It fits any server's `seed` field."""
    digest = blake2b(repr(place).encode("utf-8", "replace"), digest_size=4).digest()
    return int.from_bytes(digest) >> 1


def dice(*place: object) -> Random:
    return Random(derive_seed(*place))


def lot(*place: object) -> float:
    """One draw from 0 to 1, without the cost of seeding a generator."""
    return derive_seed(*place) / 2**31
