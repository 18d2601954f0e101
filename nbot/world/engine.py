"""The WorldEngine as the specification calls it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from nbot.names import field_of, roster_from
from nbot.phrases import words
from nbot.text import fold
from nbot.world import levels
from nbot.world.situation import Situation, lines_from

CLIMACTIC_LEVELS = ("turning_point", "ending")
_SCENE_CHANGE = re.compile(
    r"离开|来到|换个地方|走进|走出|前往"
    r"|\b(?:let's|let us|we) (?:all )?(?:(?:go|head|move|walk) (?:back )?"
    r"(?:to|into|out|outside|inside|upstairs|downstairs|somewhere)|leave|arrive|get out of)\b"
)


@dataclass(frozen=True)
class WorldEngineDecision:
    speaker_id: str = ""
    reason: str = ""
    confidence: float = 0.0
    should_narrate_before: bool = False
    should_narrate_after: bool = False
    narrate_trigger: str = ""
    level: str = ""


class WorldEngine:
    """Decides from its arguments alone; it keeps nothing between calls."""

    def decide(
        self,
        message: str,
        character_ids: Sequence[str],
        recent_messages: Sequence[Mapping[str, Any]] | None = None,
        characters: Mapping[str, Any] | None = None,
        relations: Sequence[Mapping[str, Any]] | None = None,
        scene: Any = None,
        active_plot_node: Any = None,
        last_speaker: str = "",
    ) -> WorldEngineDecision:
        """Who speaks next, and whether to narrate. No level reads `scene`."""
        if not character_ids:
            return WorldEngineDecision(reason=words("en", "why.empty_cast"))
        roster = roster_from(character_ids, characters)
        lines = lines_from(recent_messages, roster)
        situation = Situation(
            message or "", character_ids, roster, lines, last_speaker, active_plot_node
        )
        bonds = {
            relation["character_id"]: levels.bond(
                *(relation.get(name, 0) for name in ("affection", "trust", "familiarity"))
            )
            for relation in relations or ()
        }
        speaker, why = levels.choose(situation, bonds)
        moves, climax = changes_scene(situation.message), is_climax(active_plot_node)
        return WorldEngineDecision(
            speaker_id=speaker,
            reason=f"{why.rule}: {why.detail}",
            confidence=why.confidence,
            should_narrate_before=moves,
            should_narrate_after=climax,
            narrate_trigger="plot_node" if climax else "scene_change" if moves else "",
            level=why.rule,
        )

    def should_narrate(
        self,
        message: str,
        recent_messages: Sequence[Mapping[str, Any]] | None = None,
        active_plot_node: Any = None,
        turn_count: int = 0,
        narrate_interval: int = 5,
    ) -> bool:
        return (
            is_climax(active_plot_node)
            or at_interval(turn_count, narrate_interval)
            or changes_scene(message or "")
        )


@cache
def get_world_engine() -> WorldEngine:
    return WorldEngine()


def changes_scene(message: str) -> bool:
    return _SCENE_CHANGE.search(fold(message)) is not None


def is_climax(plot_node: Any) -> bool:
    return field_of(plot_node, "level") in CLIMACTIC_LEVELS


def at_interval(turn_count: int, interval: int) -> bool:
    return turn_count > 0 and interval > 0 and turn_count % interval == 0
