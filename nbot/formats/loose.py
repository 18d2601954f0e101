"""Values as other tools really write them: numbers as strings, lists as one string, nulls."""

import math
from typing import Any

from nbot.language.text import clean


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(filter(None, map(text, value)))
    if isinstance(value, dict):
        return "\n".join(f"{text(key)}: {text(each)}" for key, each in value.items() if text(each))
    return "" if value is None else clean(str(value)).strip()


def texts(value: Any) -> list[str]:
    return list(filter(None, map(text, value if isinstance(value, list) else [value])))


def number(value: Any, default: float) -> float:
    try:
        return found if math.isfinite(found := float(value)) else default
    except (TypeError, ValueError, OverflowError):
        return default


def switch(value: Any, default: bool = False) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("true", "1", "yes")
    return default if value is None else bool(value)
