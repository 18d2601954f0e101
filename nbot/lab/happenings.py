"""What happened in one run, and how often it does over many: facts, beats, wants and checks."""

import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbot.drama.manners import HEAT
from nbot.review.cues import read
from nbot.story import slots
from nbot.story.nodes import Node
from nbot.story.state import StoryState

ROUTES_KEPT = 8
HOSTILE_HEAT, CALM_HEAT = 0.7, 0.15


class Telling(NamedTuple):
    who: str
    source: str
    turn: int


@dataclass
class Happenings:
    """One run. Each fact, beat and want of the scene has a key, even if nothing came of it."""

    tellings: dict[str, list[Telling]] = field(default_factory=dict)
    reached: dict[str, int | None] = field(default_factory=dict)
    won: dict[str, int | None] = field(default_factory=dict)
    checks: dict[tuple[int, str], bool] = field(default_factory=dict)
    heat: list[tuple[int, float]] = field(default_factory=list)
    """The turn of each character's line, and how tense it was."""
    labels: dict[tuple[str, str], str] = field(default_factory=dict)
    self_firing: frozenset[str] = frozenset()
    endings: frozenset[str] = frozenset()

    @classmethod
    def of(cls, state: StoryState) -> "Happenings":
        labels = {("beats", node.id): node.label for node in state.plot}
        labels |= {
            ("wants", w.id): f"{state.name_of(w.who)}: {w.text}" for w in state.wants.values()
        }
        return cls(
            {fact: [] for fact in state.facts},
            dict.fromkeys(node.id for node in state.plot),
            dict.fromkeys(state.wants),
            labels=labels,
            self_firing=frozenset(node.id for node in state.plot if node.when),
            endings=frozenset(node.id for node in state.plot if node.level == "ending"),
        )

    def note(self, node: Node, state: StoryState) -> None:
        for key, _, new, _ in node.changes:
            member = slots.member_of(key)
            if new is None:
                continue
            if slots.LEARNED.covers(key) and (fact := member.partition("::")[2]) in self.tellings:
                self.tellings[fact].append(Telling(member.partition("::")[0], *new))
            elif slots.REACHED.covers(key) and member in self.reached:
                self.reached[member] = node.turn
            elif slots.WON.covers(key) and member in self.won:
                self.won[member] = node.turn
        if (message := node.message) and message.role == "character":
            if message.move:
                heat = HEAT.get(message.move.kind, 0.0)
            else:
                warmth = sum(cue.warmth for cue, _ in read(message.text, state.everyone).found)
                heat = HOSTILE_HEAT if warmth < 0 else 0.0 if warmth else CALM_HEAT
            self.heat.append((node.turn, heat))

    def routes(self, fact: str) -> set[tuple[str, ...]]:
        """For each one who learned it, everyone whom it passed through."""
        sources = {each.who: each.source for each in self.tellings.get(fact, ())}
        found = set()
        for who in sources:
            path = [who]
            while (source := sources.get(path[0])) and source not in path:
                path.insert(0, source)
            found.add(tuple(path))
        return found

    def tension(self, turns: Sequence[int]) -> list[float]:
        """The mean heat of the lines up to each turn, since the one before."""
        found = []
        for before, turn in zip([turns[0] - 1, *turns], turns, strict=False):
            heats = [heat for at, heat in self.heat if before < at <= turn]
            found.append(statistics.fmean(heats) if heats else 0.0)
        return found


class Rate(NamedTuple):
    """How often something comes about, typically when, and a seed with it and one without."""

    share: float
    median_turn: int | None
    seed: int | None
    other_seed: int | None

    @classmethod
    def of(cls, turns: Mapping[int, int | None]) -> "Rate":
        """From each seed's turn, which is `None` if it never came about."""
        came = {seed: turn for seed, turn in turns.items() if turn is not None}
        median = statistics.median_low(came.values()) if came else None
        typical = next((seed for seed, turn in came.items() if turn == median), None)
        other = next((seed for seed in turns if seed not in came), None)
        return cls(round(len(came) / len(turns), 4), median, typical, other)


class Route(NamedTuple):
    path: tuple[str, ...]
    share: float
    seed: int


class Outcomes:
    """Many runs' happenings, by seed."""

    def __init__(self, runs: Mapping[int, Happenings]) -> None:
        self._runs, self.first = runs, next(iter(runs.values()))
        self.facts = {
            fact: Rate.of(
                {
                    seed: min((each.turn for each in run.tellings.get(fact, ())), default=None)
                    for seed, run in runs.items()
                }
            )
            for fact in self.first.tellings
        }
        self.beats = {
            beat: Rate.of({seed: run.reached.get(beat) for seed, run in runs.items()})
            for beat in self.first.reached
        }
        self.wants = {
            want: Rate.of({seed: run.won.get(want) for seed, run in runs.items()})
            for want in self.first.won
        }
        self.checks = {
            check: Rate.of(
                {seed: 0 if run.checks.get(check) else None for seed, run in runs.items()}
            )
            for check in self.first.checks
        }

    def _shares(self, found: Iterable[Any]) -> dict[Any, float]:
        counts = Counter(found).items()
        ordered = sorted(counts, key=lambda item: (-item[1], item[0]))
        return {key: round(count / len(self._runs), 4) for key, count in ordered}

    def learned_by(self, fact: str) -> dict[str, float]:
        return self._shares(
            t.who for run in self._runs.values() for t in run.tellings.get(fact, ())
        )

    def routes(self, fact: str) -> list[Route]:
        """The commonest first."""
        by_seed = {seed: run.routes(fact) for seed, run in self._runs.items()}
        shares = self._shares(path for paths in by_seed.values() for path in paths)
        return [
            Route(path, share, next(seed for seed in by_seed if path in by_seed[seed]))
            for path, share in list(shares.items())[:ROUTES_KEPT]
        ]

    def tension(self, turns: Sequence[int]) -> list[float]:
        paths = [run.tension(turns) for run in self._runs.values()]
        return [round(statistics.fmean(at), 3) for at in zip(*paths, strict=True)]

    def to_json(self, turns: Sequence[int]) -> dict[str, Any]:
        def rated(rate: Rate, name: str) -> dict[str, Any]:
            return {name: rate.share, "median_turn": rate.median_turn, "seed": rate.seed}

        return {
            "facts": {
                fact: rated(rate, "out")
                | {
                    "learned_by": self.learned_by(fact),
                    "routes": [route._asdict() for route in self.routes(fact)],
                }
                for fact, rate in self.facts.items()
            },
            "beats": {beat: rated(rate, "reached") for beat, rate in self.beats.items()},
            "wants": {want: rated(rate, "won") for want, rate in self.wants.items()},
            "checks": [
                {"line": line, "check": check, "held": rate.share, "seed": rate.seed}
                for (line, check), rate in self.checks.items()
            ],
            "tension": self.tension(turns),
        }
