"""How long a character has not seen the others, and what to tell them about it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from nbot.language.clock import DAY, HOUR, MINUTE, elapsed_phrase, parse_time
from nbot.language.phrases import Language, Phrase, say, words

FIRST_CONTACT = "first_contact"
CONTINUOUS = "continuous"
_UPPER_BOUNDS = {
    CONTINUOUS: 30 * MINUTE,
    "short_gap": 6 * HOUR,
    "same_day_gap": DAY,
    "days": 7 * DAY,
}


def continuity_level(seconds: float | None) -> str:
    if seconds is None:
        return FIRST_CONTACT
    return next((name for name, bound in _UPPER_BOUNDS.items() if seconds < bound), "long_absence")


def hint_phrase(seconds: int | None) -> Phrase:
    return say(f"time.hint_{continuity_level(seconds)}", elapsed=elapsed_phrase(seconds or 0))


def build_real_time_context(
    previous_turn_time: str | datetime | None = None,
    current_time: str | datetime | None = None,
    *,
    language: Language = "zh",
) -> dict[str, Any]:
    now = _moment(current_time or datetime.now().replace(microsecond=0))
    previous = _moment(previous_turn_time) if previous_turn_time else None
    seconds = max(0, int(now.timestamp() - previous.timestamp())) if previous else None
    label = say("time.first_record") if seconds is None else elapsed_phrase(seconds)
    return {
        "current_time": now.isoformat(),
        "previous_turn_time": previous.isoformat() if previous else "",
        "elapsed_seconds": seconds or 0,
        "elapsed_label": label.render(language),
        "continuity_level": continuity_level(seconds),
        "roleplay_hint": hint_phrase(seconds).render(language),
    }


def build_current_real_time_context(
    previous_turn_time: str | datetime | None = None, *, language: Language = "zh"
) -> dict[str, Any]:
    return build_real_time_context(previous_turn_time, language=language)


def format_real_time_prompt_context(
    context: Mapping[str, Any] | None, *, language: Language = "zh"
) -> str:
    if not context:
        return ""
    fields = (
        "current_time",
        "previous_turn_time",
        "elapsed_label",
        "continuity_level",
        "roleplay_hint",
    )
    lines = [
        words(language, f"time.{name}", text=context[name]) for name in fields if context.get(name)
    ]
    return "\n".join(["## real_time.continuity", *lines, words(language, "time.guidance")])


def _elapsed_label(seconds: float, *, language: Language = "zh") -> str:
    return elapsed_phrase(seconds).render(language)


def _moment(time: str | datetime) -> datetime:
    if isinstance(time, str):
        return parse_time(time, None)
    return time if time.tzinfo else time.astimezone()
