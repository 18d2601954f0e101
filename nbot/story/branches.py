"""The shape of the tree, worked out from its runs."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from nbot.story.store import Run


class Branch(NamedTuple):
    first: int
    tip: int
    fork: int
    """The node that it grows from; 0 for the first branch."""
    level: int


def newest_tip(runs: Sequence[Run], node_id: int) -> int:
    """The end of the story most recently continued from a node."""
    starts = [run.first for run in runs]
    home = bisect_right(starts, node_id) - 1
    below = {home}
    for index in range(home + 1, len(runs)):
        parent = runs[index].parent
        if parent >= node_id and bisect_right(starts, parent) - 1 in below:
            below.add(index)
    return runs[max(below)].last


def branches(runs: Sequence[Run]) -> list[Branch]:
    """One branch for each ending, each listed under the one that it forks from."""
    starts = [run.first for run in runs]
    found: list[Branch] = []
    owners: list[int] = []
    children: dict[int, list[int]] = {}
    for run in runs:
        above = owners[bisect_right(starts, run.parent) - 1] if owners else None
        if above is not None and found[above].tip == run.parent:
            found[above] = found[above]._replace(tip=run.last)
            owners.append(above)
            continue
        owners.append(len(found))
        if above is not None:
            children.setdefault(above, []).append(len(found))
        level = 0 if above is None else found[above].level + 1
        found.append(Branch(run.first, run.last, run.parent, level))
    ordered, waiting = [], [0]
    while waiting:
        ordered.append(found[index := waiting.pop()])
        waiting += reversed(children.get(index, []))
    return ordered
