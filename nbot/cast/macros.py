"""The macros that character cards use. Unknown ones stay as written."""

import re
from typing import NamedTuple

from nbot.language.clock import elapsed_phrase, wall_label
from nbot.language.phrases import Language
from nbot.world.chance import dice

_NAME = re.compile(r"\{\{\s*(char|user)\s*\}\}|<(bot|char|user)>", re.IGNORECASE)
_MACRO = re.compile(r"\{\{([^{}]{0,10000})\}\}")
_CALL = re.compile(r"(random|pick|roll)(?:\s*::?|\s)(.*)", re.IGNORECASE | re.DOTALL)
_DICE = re.compile(r"(?:([0-9]{0,2})d)?([1-9][0-9]{0,5})\s*([+-][0-9]{1,6})?", re.IGNORECASE)
_START = re.compile(r"<start>[ \t]*\n?", re.IGNORECASE)
CLOCK_MACRO = re.compile(r"\{\{\s*(?:time|date|idle_duration)\s*\}\}", re.IGNORECASE)


class Scope(NamedTuple):
    char: str
    user: str
    group: str = ""
    seed: int = 0
    language: Language = "en"
    utc_offset: int = 0
    time: int = 0
    idle_seconds: int = 0


def expand(text: str, scope: Scope) -> str:
    if "{{" not in text and "<" not in text:
        return text

    def name(match: re.Match[str]) -> str:
        return scope.user if (match[1] or match[2]).lower() == "user" else scope.char

    def macro(match: re.Match[str]) -> str:
        value = _value(match[1].strip(), scope, match.start())
        return match[0] if value is None else value

    # Names first, so that they can stand inside {{random:...}}.
    return _START.sub("", _MACRO.sub(macro, _NAME.sub(name, text)))


def _value(body: str, scope: Scope, position: int) -> str | None:
    match body.lower():
        case "group":
            return scope.group
        case "date":
            return wall_label(scope.time, scope.utc_offset)[:10]
        case "time":
            return wall_label(scope.time, scope.utc_offset)[11:]
        case "idle_duration":
            return elapsed_phrase(scope.idle_seconds).render(scope.language)
        case "original":  # It stands for the front end's own prompt, which is always sent.
            return ""
    if body.startswith("//"):
        return ""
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
