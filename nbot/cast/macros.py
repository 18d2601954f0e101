"""The macros that character cards use. Unknown ones stay as written."""

import re
from typing import NamedTuple

from nbot.language.clock import HOUR, elapsed_phrase, moment_at, wall_label
from nbot.language.phrases import Language, words
from nbot.world.chance import dice

_NAME = re.compile(r"\{\{\s*(char|user)\s*\}\}|<(bot|char|user)>", re.IGNORECASE)
_MACRO = re.compile(r"\{\{([^{}]{0,10000})\}\}")
_CALL = re.compile(r"(random|pick|roll)(?:\s*::?|\s)(.*)", re.IGNORECASE | re.DOTALL)
_DICE = re.compile(r"(?:([0-9]{0,2})d)?([1-9][0-9]{0,5})\s*([+-][0-9]{1,6})?", re.IGNORECASE)
_START = re.compile(r"<start>[ \t]*\n?", re.IGNORECASE)
_COMMENT = re.compile(r"\{\{\s*//(?:[^{}]++|\{\{[^{}]*+\}\}|\{[^{}]*+\})*+\}\}")
_TRIM = re.compile(r"\{\{\s*trim\s*\}\}", re.IGNORECASE)
_ZONED_TIME = re.compile(r"time_utc([+-](?:1[0-4]|0?[0-9]))", re.IGNORECASE)
CLOCK_MACRO = re.compile(r"\{\{\s*(?:(?:iso)?(?:time|date)|weekday|idle_duration)", re.IGNORECASE)
NESTING = 5
PERSONA_CHARS = 2000


class Scope(NamedTuple):
    char: str
    user: str
    group: str = ""
    seed: int = 0
    language: Language = "en"
    utc_offset: int = 0
    time: int = 0
    idle_seconds: int = 0
    persona: str = ""


def with_names(text: str, char: str, user: str) -> str:
    return _NAME.sub(lambda found: user if (found[1] or found[2]).lower() == "user" else char, text)


def expand(text: str, scope: Scope) -> str:
    if "{{" not in text and "<" not in text:
        return text

    def macro(match: re.Match[str]) -> str:
        value = _value(match[1].strip(), scope, match.start())
        return match[0] if value is None else value

    text = with_names(_COMMENT.sub("", text), scope.char, scope.user)
    for _ in range(NESTING):  # From the inside out.
        if text == (text := _MACRO.sub(macro, text)):
            break
    parts = _TRIM.split(_START.sub("", text))
    return "".join(part.strip("\n") for part in parts) if parts[1:] else parts[0]


def _value(body: str, scope: Scope, position: int) -> str | None:
    match body.lower():
        case "group":
            return scope.group
        case "persona":
            return with_names(scope.persona[:PERSONA_CHARS], scope.char, scope.user).replace(
                "{{", ""
            )
        case "date" | "isodate":
            return wall_label(scope.time, scope.utc_offset)[:10]
        case "time" | "isotime":
            return wall_label(scope.time, scope.utc_offset)[11:]
        case "weekday":
            names = words(scope.language, "time.weekdays").split()
            return names[moment_at(scope.time, scope.utc_offset).weekday()]
        case "idle_duration":
            return elapsed_phrase(scope.idle_seconds).render(scope.language)
        case "newline":
            return "\n"
        case "original" | "noop":  # The first stands for our own prompt, which is always sent.
            return ""
    if body.lower().startswith(("//", "comment:", "hidden_key:")):
        return ""
    if zoned := _ZONED_TIME.fullmatch(body):
        return wall_label(scope.time, HOUR * int(zoned[1]))[11:]
    if not (call := _CALL.fullmatch(body)):
        return None
    # One draw for the whole story: a card that changed each turn would defeat the prompt cache.
    rng = dice(scope.seed, "macro", scope.char, position, body)
    if call[1].lower() != "roll":
        options = call[2].split("::") if "::" in call[2] else re.split(r"(?<!\\),", call[2])
        return rng.choice(options).replace("\\,", ",").strip()
    if not (roll := _DICE.fullmatch(call[2].strip())):
        return None
    throws = (rng.randint(1, int(roll[2])) for _ in range(int(roll[1] or 1)))
    return str(sum(throws) + int(roll[3] or 0))
