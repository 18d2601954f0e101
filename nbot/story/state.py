"""Everything that steers the story, at one node of its tree."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from nbot.cast.characters import Character
from nbot.group.models import GroupConversation, InterCharacterRelation, clamp
from nbot.language.names import NARRATOR, USER, Named, Roster, roster_of
from nbot.language.phrases import Phrase, words
from nbot.story import slots
from nbot.story.conditions import Ids
from nbot.story.config import StoryConfig
from nbot.story.nodes import Change
from nbot.story.scene import Fact, PlotNode, Premise, Want
from nbot.story.slots import Attendance, Clock, Learning, Slot, Value, split_slot

_CACHED_FROM_SET_UP = (
    "cast",
    "roster",
    "everyone",
    "talkativeness",
    "present",
    "able",
    "facts",
    "wants",
    "ids",
    "knowers",
    "has_drama",
)


class StoryState:
    """The value of each slot: `state[slots.AWAY]` reads one, and `change` prepares a new one.

    `values` holds them as a save does. `group` is the specification's GroupConversation, which
    the scheduler works on, and is where the relations are read from.
    """

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.revision = 0
        """Goes up whenever the set-up changes, for whatever is cached from it."""
        self.group = GroupConversation(group_id="gc_session")
        self._typed: dict[str, Any] = {}
        self._offsets: dict[tuple[str, str, str], float] = {}

    def __getitem__(self, slot: Slot[Value]) -> Value:
        value: Value = self._typed.get(slot.key) or slot.read(self.values.get(slot.key))
        return value

    def change(self, slot: Slot[Value], new: Value | None, reason: Phrase | None = None) -> Change:
        """A change that has not been applied yet. An empty value is stored as none."""
        stored = new if isinstance(new, int | float) else slots.stored_form(new) or None
        return self.change_key(slot.key, stored, reason)

    def change_key(self, key: str, stored: Any, reason: Phrase | None = None) -> Change:
        """The same, for a value that is JSON already."""
        return Change(key, self.values.get(key), stored, reason)

    def become(self, values: Mapping[str, Any]) -> None:
        for key in [*(key for key in self.values if key not in values), *values]:
            if self.values.get(key) != values.get(key):
                self.put(key, values.get(key))
        if list(self.cast) != self.group.character_ids:
            raise KeyError("a member of the cast has no card")
        # The order of arrival depends on the route taken here, and sums over it must not.
        self.group.relations = dict(sorted(self.group.relations.items()))

    def put(self, key: str, stored: Any) -> None:
        slot = slots.slot_for(key)
        value = slot.read(stored)
        if slot is slots.RELATION:
            self._put_relation(*split_slot(key), value)
        elif slot is slots.FEELING:
            self._offsets[split_slot(key)] = value
        else:
            self._typed[key] = value
        if stored is None:
            self.values.pop(key, None)
        else:
            self.values[key] = stored
        if slot is slots.LEARNED:
            vars(self).pop("knowers", None)
        elif slot.is_set_up:
            self._follow_set_up(slot, value)

    def _put_relation(self, a: str, b: str, dimension: str, level: float) -> None:
        if not (relation := self.group.get_relation(a, b)):
            relation = InterCharacterRelation(char_a=a, char_b=b)
            self.group.set_relation(relation)
        vars(relation)[dimension] = level  # It has been checked already.

    def _follow_set_up(self, slot: Slot[Any], value: Any) -> None:
        if slot is slots.PREMISE:
            self.group.name, self.group.narrator_id = value.title, value.narrator
        elif slot is slots.CONFIG:
            self.group.config = value
        elif slot is slots.CAST:
            self.group.character_ids = list(value)
        self.revision += 1
        for name in _CACHED_FROM_SET_UP:
            vars(self).pop(name, None)

    @property
    def config(self) -> StoryConfig:
        return self[slots.CONFIG]

    @property
    def premise(self) -> Premise:
        return self[slots.PREMISE]

    @property
    def plot(self) -> tuple[PlotNode, ...]:
        return self[slots.PLOT]

    @property
    def clock(self) -> Clock:
        return self[slots.CLOCK]

    @property
    def attendance(self) -> Attendance:
        return self[slots.ATTENDANCE]

    @property
    def utc_offset(self) -> int:
        return self[slots.UTC_OFFSET]

    @property
    def user_name(self) -> str:
        user = self.premise.user
        return user.name if user else words(self.premise.phrase_language, "story.guest")

    @property
    def plot_node(self) -> PlotNode | None:
        active = self[slots.ACTIVE_PLOT]
        return next((node for node in self.plot if node.id == active), None)

    @property
    def coming_plot(self) -> tuple[PlotNode, ...]:
        return self.plot[self.plot.index(node) + 1 :] if (node := self.plot_node) else self.plot

    @cached_property
    def cast(self) -> dict[str, Character]:
        cards = (self[slots.CARD.of(who)] for who in self.group.character_ids)
        return {card.id: card for card in cards if card}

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
        return tuple(who for who in self.cast if who not in self[slots.AWAY])

    @cached_property
    def able(self) -> tuple[str, ...]:
        """Those who are present and not muted."""
        return tuple(who for who in self.present if who not in self[slots.MUTED])

    @cached_property
    def facts(self) -> dict[str, Fact]:
        return {fact.id: fact for fact in self[slots.FACTS]}

    @cached_property
    def wants(self) -> dict[str, Want]:
        return {want.id: want for want in self[slots.WANTS]}

    @cached_property
    def ids(self) -> Ids:
        return Ids(self.everyone, self.facts, [node.id for node in self.plot], self.wants)

    @cached_property
    def has_drama(self) -> bool:
        return bool(self.facts or self.wants or any(node.when for node in self.plot))

    @cached_property
    def knowers(self) -> dict[str, dict[str, Learning | None]]:
        """For each fact, who knows it and how they learned it: `None` if they always knew."""
        found: dict[str, dict[str, Learning | None]] = {
            fact.id: dict.fromkeys(fact.known_to) for fact in self.facts.values()
        }
        for who in self.everyone.names:
            for fact, known in found.items():
                if (slot := slots.learned_slot(fact, who)).key in self.values:
                    known.setdefault(who, self[slot])
        return found

    def is_reached(self, beat: str) -> bool:
        """A save of format 1 has no record of that, apart from its active node."""
        return slots.REACHED.of(beat).key in self.values or beat == self[slots.ACTIVE_PLOT]

    def is_won(self, want: str) -> bool:
        return slots.WON.of(want).key in self.values

    @property
    def ending(self) -> PlotNode | None:
        return next((n for n in self.plot if n.level == "ending" and self.is_reached(n.id)), None)

    def name_of(self, who: str) -> str:
        if who == NARRATOR:
            return words(self.premise.phrase_language, "story.narrator")
        return self.everyone.names.get(who, who)

    def relation(self, a: str, b: str, dimension: str) -> float:
        return getattr(self.group.get_relation(a, b), dimension, 0.0)

    def offset(self, who: str, about: str, dimension: str) -> float:
        return self._offsets.get((who, about, dimension), 0.0)

    def feeling(self, who: str, about: str, dimension: str) -> float:
        """The shared relation as `who` feels it."""
        level = self.relation(who, about, dimension)
        offset = self._offsets.get((who, about, dimension))
        return clamp(level + offset) if offset else level
