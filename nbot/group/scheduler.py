"""The SpeakerScheduler as the specification calls it."""

from collections.abc import Mapping, Sequence
from functools import cache
from random import Random
from typing import Any

from nbot.cast.characters import DEFAULT_TALKATIVENESS
from nbot.group import natural, strategies
from nbot.group.floor import Floor
from nbot.group.models import GroupConversation
from nbot.group.prompt import group_system_prompt
from nbot.language.names import USER, field_of, roster_from
from nbot.language.phrases import Language
from nbot.world.situation import Candidate, Choice, Line, Situation, lines_from


class SpeakerScheduler:
    """Decides from its arguments alone; it keeps nothing between calls."""

    @classmethod
    @cache
    def instance(cls) -> "SpeakerScheduler":
        return cls()

    def decide_next_speaker(
        self,
        conversation: GroupConversation,
        message: str,
        character_ids: Sequence[str],
        last_speaker: str = "",
        group_context: Mapping[str, Any] | None = None,
    ) -> str:
        """The first in the queue, or `""` when nobody can speak."""
        floor = _floor(conversation, message, character_ids, last_speaker, group_context or {})
        queue = self.plan(floor)
        return queue[0].speaker if queue else ""

    def plan(self, floor: Floor) -> list[Choice]:
        """The whole queue for a turn, each with its reason. A session asks this."""
        return strategies.plan(floor)

    def join_in(self, floor: Floor, lot: float) -> list[Choice]:
        """Under `natural`, whoever adds to an answer unasked. `lot` is a draw from 0 to 1."""
        talkativeness = (floor.talkativeness[who] for who in floor.situation.candidates)
        chance = natural.join_in_chance(talkativeness)
        return natural.join_in(floor, chance) if lot < chance else []

    def rank_speakers(
        self,
        conversation: GroupConversation,
        message: str,
        character_ids: Sequence[str],
        last_speaker: str = "",
        group_context: Mapping[str, Any] | None = None,
    ) -> list[Candidate]:
        """Every candidate, best first, with `speaker_id`, `probability` and `reasons`."""
        floor = _floor(conversation, message, character_ids, last_speaker, group_context or {})
        return strategies.rank(floor)

    def should_respond(
        self,
        conversation: GroupConversation,
        message: str,
        character_id: str,
        character_profiles: Mapping[str, Any] | None = None,
    ) -> bool:
        if conversation.config.speaker_strategy != "mention":
            return True
        cast = dict.fromkeys([*conversation.character_ids, character_id])
        return character_id in roster_from(cast, character_profiles).mentioned(message or "")

    @staticmethod
    def parse_mentions(
        text: str | None,
        character_ids: Sequence[str],
        character_profiles: Mapping[str, Any] | None = None,
    ) -> list[str]:
        hits = roster_from(character_ids, character_profiles).scan(text or "")
        return list(dict.fromkeys(hit.who for hit in hits if hit.spaced))

    def build_group_system_prompt(
        self,
        conversation: GroupConversation,
        character_profiles: Mapping[str, Any],
        speaker_id: str,
        full_profile: Any = None,
        *,
        language: Language = "zh",
    ) -> str:
        profiles = character_profiles or {}
        return group_system_prompt(conversation, profiles, speaker_id, full_profile, language)


def _floor(
    group: GroupConversation,
    message: str,
    character_ids: Sequence[str],
    last_speaker: str,
    context: Mapping[str, Any],
) -> Floor:
    message = message or ""
    profiles = context.get("character_profiles") or {}
    roster = roster_from(character_ids, profiles)
    lines = lines_from(context.get("recent_messages"), roster)
    if not lines and last_speaker and group.config.speaker_strategy == "natural":
        lines.append(Line(last_speaker, ""))
    if not lines or lines[-1].text != message:
        lines.append(Line(USER, message))

    def feeling(who: str, other: str, dimension: str) -> float:
        return float(getattr(group.get_relation(who, other), dimension, 0.0))

    talkativeness = {
        who: float(field_of(profiles.get(who), "talkativeness", DEFAULT_TALKATIVENESS))
        for who in character_ids
    }
    plot_node = context.get("active_plot_node")
    situation = Situation(message, list(character_ids), roster, lines, last_speaker, plot_node)
    rng = context.get("rng") or Random()
    return Floor(group, situation, lines[-1].speaker, feeling, talkativeness, rng)
