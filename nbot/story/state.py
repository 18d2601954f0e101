"""Everything that steers the story. It is a map of keys to JSON values, so all of it rewinds."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from nbot.clock import DAY, check_in_calendar
from nbot.group.models import (
    DIMENSIONS,
    GroupConfig,
    GroupConversation,
    InterCharacterRelation,
    clamp,
    relation_key,
)
from nbot.names import NARRATOR, USER, Named, Roster, roster_of
from nbot.phrases import Phrase, words
from nbot.profiles import Character, LoreEntry
from nbot.story.codec import checked, texts
from nbot.story.nodes import Change
from nbot.story.scene import PlotNode, Premise

_SET_UP = ("premise", "config", "cast", "card", "lore", "plot", "plot_node", "seed", "utc_offset")
_DERIVED = ("cast", "roster", "everyone", "talkativeness", "present", "able")


class Clock(NamedTuple):
    mode: Literal["story", "real"] = "story"
    seconds: int = 0
    """The story's time; under a real clock, how far it is ahead of real time."""


class Attendance(NamedTuple):
    """When the last turn was, and when those who missed it were last there."""

    time: int | None = None
    missed: Mapping[str, int | None] = {}

    def last_present(self, who: str) -> int | None:
        return self.missed.get(who, self.time)


def relation_slot(a: str, b: str, dimension: str) -> str:
    return f"relation/{dimension}/{relation_key(a, b)}"


def feeling_slot(who: str, about: str, dimension: str) -> str:
    return f"feeling/{dimension}/{who}::{about}"


def split_slot(key: str) -> tuple[str, str, str]:
    """The two people and the dimension of a relation's or a feeling's key."""
    _, dimension, pair = key.split("/", 2)
    a, b = pair.split("::")
    if dimension not in DIMENSIONS:
        raise ValueError(f"unknown dimension {dimension}")
    return a, b, dimension


class StoryState:
    """`values` is the truth; the attributes are its typed, checked view."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.revision = 0
        """Goes up whenever the set-up changes, for whatever is cached from it."""
        self.group = GroupConversation(group_id="gc_session")
        self.premise = Premise()
        self.cards: dict[str, Character] = {}
        self.lore: tuple[LoreEntry, ...] = ()
        self.plot: tuple[PlotNode, ...] = ()
        self.clock = Clock()
        self.attendance = self.previous_attendance = Attendance()
        self._levels: dict[tuple[str, str, str], float] = {}
        self._offsets: dict[tuple[str, str, str], float] = {}

    def change(self, key: str, new: Any, reason: Phrase | None = None) -> Change:
        """A change that has not been applied yet."""
        return Change(key, self.values.get(key), new, reason)

    def become(self, values: Mapping[str, Any]) -> None:
        for key in [*(key for key in self.values if key not in values), *values]:
            if self.values.get(key) != values.get(key):
                self.put(key, values.get(key))
        if not self.cards.keys() >= set(self.group.character_ids):
            raise KeyError("a member of the cast has no card")
        # The order of arrival depends on the route taken here, and sums over it must not.
        self.group.relations = dict(sorted(self.group.relations.items()))

    def put(self, key: str, value: Any) -> None:
        kind, _, name = key.partition("/")
        match kind:
            case "relation":
                self._put_relation(*split_slot(key), clamp(checked(float, value or 0.0)))
            case "feeling":
                self._offsets[split_slot(key)] = checked(float, value or 0.0)
            case "attendance" | "previous_attendance":
                setattr(self, kind, _attendance(value))
            case "clock":
                mode, seconds = value or Clock()
                self.clock = Clock("real" if mode == "real" else "story", checked(int, seconds))
                check_in_calendar(0 if mode == "real" else seconds)
            case "window" | "sifted" | "memory_count" | "seed":
                checked(int, value or 0)
            case "utc_offset":
                if not -DAY < checked(int, value or 0) < DAY:
                    raise ValueError("impossible UTC offset")
            case "plot_node" | "plot_narrated" | "source":
                checked(str, value or "")
            case "hints" | "scripted" | "away" | "muted" | "queue" | "skip" | "forced" | "skipped":
                texts(value)
            case "premise":
                self.premise = Premise.model_validate(value or {})
                self.group.name, self.group.narrator_id = self.premise.title, self.premise.narrator
            case "config":
                self.group.config = GroupConfig.model_validate(value or {})
            case "cast":
                self.group.character_ids = list(texts(value))
            case "card":
                self.cards.pop(name, None)
                if value:
                    self.cards[name] = Character.model_validate(value | {"id": name})
            case "lore":
                self.lore = tuple(map(LoreEntry.model_validate, value or ()))
            case "plot":
                self.plot = tuple(map(PlotNode.model_validate, value or ()))
            case _:
                raise KeyError(key)
        if value is None:
            self.values.pop(key, None)
        else:
            self.values[key] = value
        if kind in _SET_UP or kind in ("away", "muted"):
            self.revision += 1
            for derived in _DERIVED:
                self.__dict__.pop(derived, None)

    def _put_relation(self, a: str, b: str, dimension: str, level: float) -> None:
        self._levels[a, b, dimension] = self._levels[b, a, dimension] = level
        if not (relation := self.group.get_relation(a, b)):
            relation = InterCharacterRelation(char_a=a, char_b=b)
            self.group.set_relation(relation)
        vars(relation)[dimension] = level  # It has been checked already.

    def listed(self, key: str) -> tuple[str, ...]:
        return tuple(self.values.get(key, ()))

    def number(self, key: str) -> int:
        return int(self.values.get(key, 0))

    @property
    def config(self) -> GroupConfig:
        return self.group.config

    @property
    def utc_offset(self) -> int:
        return self.number("utc_offset")

    @property
    def user_name(self) -> str:
        user = self.premise.user
        return user.name if user else words(self.premise.language, "story.guest")

    @property
    def plot_node(self) -> PlotNode | None:
        return next((node for node in self.plot if node.id == self.values.get("plot_node")), None)

    @property
    def coming_plot(self) -> tuple[PlotNode, ...]:
        return self.plot[self.plot.index(node) + 1 :] if (node := self.plot_node) else self.plot

    @cached_property
    def cast(self) -> dict[str, Character]:
        return {who: self.cards[who] for who in self.group.character_ids}

    @cached_property
    def roster(self) -> Roster:
        return roster_of(tuple(member.named for member in self.cast.values()))

    @cached_property
    def everyone(self) -> Roster:
        """The cast and the user."""
        user = Named(USER, self.user_name)
        return roster_of((*(member.named for member in self.cast.values()), user))

    @cached_property
    def talkativeness(self) -> dict[str, float]:
        return {who: member.talkativeness for who, member in self.cast.items()}

    @cached_property
    def present(self) -> tuple[str, ...]:
        return tuple(who for who in self.cast if who not in self.listed("away"))

    @cached_property
    def able(self) -> tuple[str, ...]:
        """Those who are present and not muted."""
        return tuple(who for who in self.present if who not in self.listed("muted"))

    def name_of(self, who: str) -> str:
        if who == NARRATOR:
            return words(self.premise.language, "story.narrator")
        return self.everyone.names.get(who, who)

    def relation(self, a: str, b: str, dimension: str) -> float:
        return self._levels.get((a, b, dimension), 0.0)

    def offset(self, who: str, about: str, dimension: str) -> float:
        return self._offsets.get((who, about, dimension), 0.0)

    def feeling(self, who: str, about: str, dimension: str) -> float:
        """The shared relation as `who` feels it."""
        level = self._levels.get(key := (who, about, dimension), 0.0)
        return clamp(level + self._offsets[key]) if key in self._offsets else level


def _attendance(value: Any) -> Attendance:
    time, missed = value or Attendance()
    for moment in (time, *missed.values()):
        check_in_calendar(checked(int, moment or 0))
    return Attendance(time, missed)
