"""When the narrator speaks, and what it is asked."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from nbot.language.names import field_of
from nbot.language.phrases import Language, catalogue, words
from nbot.language.text import one_line
from nbot.world.engine import get_world_engine
from nbot.world.situation import NARRATIONS, Occasion

NARRATOR_LABEL = re.compile(
    r"\s*(?:[\[【](?:旁白|narrator)[\]】][:：]?|(?:旁白|narrator)\s*[:：])\s*", re.IGNORECASE
)


class NarratorCharacter:
    """The specification's narrator: it words the request, and a responder writes the prose."""

    def __init__(self, language: Language = "zh") -> None:
        self.language = language
        self.enabled = True
        self.narration_count = 0

    @classmethod
    @cache
    def instance(cls) -> "NarratorCharacter":
        return cls()

    def should_narrate(self, trigger: str, turn_count: int, narrate_interval: int = 3) -> bool:
        if trigger != Occasion.INTERVAL:
            return self.enabled and trigger in NARRATIONS
        return self.enabled and get_world_engine().should_narrate(
            "", turn_count=turn_count, narrate_interval=narrate_interval
        )

    def mark_narrated(self) -> None:
        self.narration_count += 1

    def format_narration(self, text: str) -> str:
        label = NARRATOR_LABEL.match(text)
        return text[label.end() if label else 0 :].strip()

    def build_scene_context(
        self, character_names: Sequence[str], location: str = "", atmosphere: str = ""
    ) -> str:
        parts = {
            "prompt.present": list(character_names),
            "prompt.location": location,
            "prompt.atmosphere": atmosphere,
        }
        return "\n".join(
            words(self.language, key, text=part) for key, part in parts.items() if part
        )

    def build_recent_summary(
        self, messages: Sequence[Mapping[str, Any]], max_chars: int = 300
    ) -> str:
        """The newest lines that fit, oldest first."""
        if not messages:
            return words(self.language, "prompt.no_dialogue")
        kept: list[str] = []
        for message in reversed(messages):
            sender = field_of(message, "sender") or field_of(message, "role")
            line = one_line(f"{sender}: {field_of(message, 'content')}", max_chars)
            if kept and len("\n".join([line, *kept])) > max_chars:
                break
            kept.insert(0, line)
        return "\n".join(kept)

    def build_narrate_prompt(self, trigger: str, scene_context: str, recent_summary: str) -> str:
        known = f"trigger_{trigger}" in catalogue("prompt")
        occasion = words(self.language, f"prompt.trigger_{trigger}") if known else trigger
        request = words(self.language, "prompt.narrate", occasion=occasion)
        return "\n".join(filter(None, [scene_context, recent_summary, request]))
