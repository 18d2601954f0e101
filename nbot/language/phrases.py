"""Text in English and Chinese, looked up in `locales/`."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")
LOCALES = Path(__file__).parent / "locales"


class Phrase(NamedTuple):
    """Words not yet put into a language. Saves hold these, so they read well in either."""

    key: str
    values: Mapping[str, Any] = {}

    @property
    def topic(self) -> str:
        return self.key.partition(".")[0]

    def render(self, language: Language = "en") -> str:
        topic, _, name = self.key.partition(".")
        values = {slot: _render(value, language) for slot, value in self.values.items()}
        try:
            return catalogue(topic)[name][language].format_map(values)
        except KeyError:  # A save may hold a phrase that this release words differently.
            return " ".join([name.replace("_", " "), *map(str, values.values())])

    def __str__(self) -> str:
        return self.render()

    def to_json(self) -> Any:
        if not self.values:
            return self.key
        return {"key": self.key} | {slot: _dump(value) for slot, value in self.values.items()}

    @classmethod
    def from_json(cls, data: Any) -> "Phrase":
        if isinstance(data, str):
            phrase = cls(data)
        else:
            values = {slot: _load(value) for slot, value in data.items() if slot != "key"}
            phrase = cls(data["key"], values)
        phrase.render()  # A damaged one fails here, where the save is read, not on the screen.
        return phrase


def say(key: str, /, **values: Any) -> Phrase:
    return Phrase(key, values)


def verbatim(text: str) -> Phrase:
    """Someone's own words, the same in every language."""
    return Phrase("general.verbatim", {"text": text})


def words(language: Language, key: str, /, **values: Any) -> str:
    return Phrase(key, values).render(language)


@cache
def catalogue(topic: str) -> dict[str, dict[Language, str]]:
    if not topic.isidentifier() or not (path := LOCALES / f"{topic}.toml").exists():
        raise KeyError(topic)
    return tomllib.loads(path.read_text("utf-8"))


def _render(value: Any, language: Language) -> Any:
    if isinstance(value, Phrase):
        return value.render(language)
    if isinstance(value, list | tuple):
        comma = "、" if language == "zh" else ", "
        return comma.join(str(_render(item, language)) for item in value)
    return value


def _dump(value: Any) -> Any:
    if isinstance(value, Phrase):
        return {"phrase": value.to_json()}
    return [_dump(item) for item in value] if isinstance(value, list | tuple) else value


def _load(value: Any) -> Any:
    if isinstance(value, dict):
        return Phrase.from_json(value["phrase"])
    return [_load(item) for item in value] if isinstance(value, list) else value
