"""The specification's three models."""

import os
import time
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from nbot.inputs import limits
from nbot.language.errors import refuse

Strategy = Literal[
    "round_robin", "mention", "random", "relevance", "narrator_driven", "world_engine", "natural"
]
STRATEGIES: tuple[str, ...] = get_args(Strategy)
DIMENSIONS = ("familiarity", "trust", "affection", "rivalry")
HISTORY_LENGTH = 50


def clamp(value: float) -> float:
    return min(100.0, max(0.0, value))


def relation_key(a: str, b: str) -> str:
    return f"{a}::{b}" if a <= b else f"{b}::{a}"


def _keyable(who: str) -> str:
    if "::" in who:
        raise refuse("scene.bad_id", id=who)
    return who


Level = Annotated[float, AfterValidator(clamp)]
MemberId = Annotated[str, AfterValidator(_keyable)]


class _Model(BaseModel):
    model_config = ConfigDict(validate_assignment=True, defer_build=True, allow_inf_nan=False)

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump()

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Missing keys take their defaults, and unknown ones are ignored."""
        return cls.model_validate(data, extra="ignore")


class GroupConfig(_Model):
    model_config = ConfigDict(extra="forbid")

    speaker_strategy: Strategy = "mention"
    max_chars_per_turn: int = Field(800, ge=1, le=limits.MESSAGE_CHARS)
    allow_character_cross_talk: bool = True
    shared_memory: bool = True
    token_budget: int = Field(4000, ge=1, le=10_000_000)
    auto_narrate: bool = True
    narrate_interval: int = Field(3, ge=0)
    cross_talk_max_mentions: int = Field(5, ge=0)
    round_robin_mode: Literal["async", "sequential"] = "async"


class InterCharacterRelation(_Model):
    """How two characters stand. One record serves both directions."""

    char_a: MemberId = ""
    char_b: MemberId = ""
    familiarity: Level = 0.0
    trust: Level = 0.0
    affection: Level = 0.0
    rivalry: Level = 0.0
    history: list[dict[str, Any]] = Field(default_factory=list)

    @property
    def relation_key(self) -> str:
        return relation_key(self.char_a, self.char_b)

    def update(self, dimension: str, delta: float, reason: str = "") -> None:
        if dimension not in DIMENSIONS:
            raise refuse("value.choice", typed=dimension, choices=DIMENSIONS)
        old = getattr(self, dimension)
        setattr(self, dimension, old + delta)
        self.history.append(
            {
                "dimension": dimension,
                "delta": delta,
                "old": old,
                "new": getattr(self, dimension),
                "reason": reason,
                "ts": time.time(),
            }
        )
        del self.history[:-HISTORY_LENGTH]


class GroupConversation(_Model):
    group_id: str = Field("", validate_default=True)
    name: str = ""
    character_ids: list[MemberId] = Field(default_factory=list)
    narrator_id: str | None = None
    active_speaker: str = ""
    speaker_queue: list[str] = Field(default_factory=list)
    config: GroupConfig = Field(default_factory=GroupConfig)
    turn_count: int = 0
    bound_channel: str = ""
    relations: dict[str, InterCharacterRelation] = Field(default_factory=dict)
    created_at: float = Field(default_factory=time.time)
    updated_at: float = Field(default_factory=time.time)

    @field_validator("group_id")
    @classmethod
    def _named(cls, group_id: str) -> str:
        return group_id or f"gc_{os.urandom(6).hex()}"

    def get_relation(self, a: str, b: str) -> InterCharacterRelation | None:
        return self.relations.get(relation_key(a, b))

    def set_relation(self, relation: InterCharacterRelation) -> None:
        self.relations[relation.relation_key] = relation
        self.updated_at = time.time()

    def get_relation_matrix(self) -> list[dict[str, Any]]:
        return [relation.to_dict() for relation in self.relations.values()]

    def advance_turn(self) -> None:
        self.turn_count += 1
        self.updated_at = time.time()
