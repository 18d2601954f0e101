"""The parts of a group's system prompt: cast, card, relations and rules."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from nbot.group.models import DIMENSIONS, GroupConversation
from nbot.language.names import field_of
from nbot.language.phrases import Language, words

_CARD_FIELDS = (
    "basic_info",
    "personality",
    "scenario",
    "first_message",
    "example_dialogues",
    "rules",
    "response_format",
)


def section(language: Language, key: str, lines: Iterable[str], **values: Any) -> str:
    """A heading and its lines, or nothing when there are none."""
    body = "\n".join(filter(None, lines))
    return f"## {words(language, key, **values)}\n{body}" if body else ""


def cast_line(name: str, description: str, personality: str) -> str:
    about = " ".join(filter(None, [description, personality]))
    return f"- {name}: {about}" if about else f"- {name}"


def relation_line(language: Language, label: str, level_of: Callable[[str], float]) -> str:
    """Only the dimensions above zero are shown."""
    shown = [
        f"{words(language, f'relation.{dimension}')} {max(1, round(level))}"
        for dimension in DIMENSIONS
        if (level := level_of(dimension)) > 0
    ]
    return f"- {label}: {', '.join(shown)}" if shown else ""


def rules(language: Language, *, cross_talk: bool, max_chars: int) -> str:
    keys = ["prompt.rule_own_lines", "prompt.rule_style", "prompt.rule_length"]
    keys += ["prompt.rule_mention"] if cross_talk else []
    lines = [f"- {words(language, key, limit=max_chars)}" for key in keys]
    return section(language, "prompt.rules", lines)


def group_system_prompt(
    conversation: GroupConversation,
    profiles: Mapping[str, Any],
    speaker_id: str,
    full_profile: Any,
    language: Language,
) -> str:
    def name(who: str) -> str:
        return str(field_of(profiles.get(who), "name") or who)

    cast = [
        cast_line(
            name(who), *(field_of(profiles.get(who), f) for f in ("description", "personality"))
        )
        for who in conversation.character_ids or profiles
    ]
    relations = [
        relation_line(language, f"{name(r.char_a)} ↔ {name(r.char_b)}", r.__getattribute__)
        for r in conversation.relations.values()
    ]
    config = conversation.config
    parts = [
        words(language, "prompt.group", title=conversation.name),
        words(language, "prompt.current_speaker", name=name(speaker_id)),
        section(language, "prompt.cast", cast),
        section(language, "prompt.card", card_lines(full_profile, language), name=name(speaker_id)),
        section(language, "prompt.relations", relations),
        rules(
            language,
            cross_talk=config.allow_character_cross_talk,
            max_chars=config.max_chars_per_turn,
        ),
    ]
    return "\n\n".join(filter(None, parts))


def card_lines(profile: Any, language: Language) -> list[str]:
    if own := field_of(profile, "system_prompt"):
        return [own]
    return [
        words(language, f"prompt.card_{field}", text=value)
        for field in _CARD_FIELDS
        if (value := field_of(profile, field))
    ]
