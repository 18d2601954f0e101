"""Theme files: the bundled ones, and the user's own."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from nbot.cast.characters import Record
from nbot.inputs import folders
from nbot.inputs.files import parse_toml, read_text, touching
from nbot.inputs.validation import validated
from nbot.language.errors import InputError, refuse, unknown
from nbot.language.phrases import Phrase
from nbot.language.text import clean, fold

DEFAULT_THEME = "lantern"


def _checked_colour(typed: str) -> str:
    if not (match := re.fullmatch(r"#([0-9a-f]{3}|[0-9a-f]{6})", typed.strip().lower())):
        raise refuse("value.colour", typed=typed[:40])
    return "#" + "".join(digit * (6 // len(match[1])) for digit in match[1])


Colour = Annotated[str, AfterValidator(_checked_colour)]


class Palette(Record):
    dark: bool = True
    background: Colour
    surface: Colour
    text: Colour
    muted: Colour
    accent: Colour
    action: Colour
    good: Colour
    bad: Colour
    speakers: tuple[Colour, ...] = Field(min_length=2)


def user_folder() -> Path:
    return folders.settings_folder() / "themes"


def find_themes() -> tuple[dict[str, Palette], dict[str, Phrase]]:
    """The good themes, and what is wrong with the others, by name."""
    # An editable install holds a stale copy, so the checkout comes first.
    checkout = folders.checkout()
    bundled = checkout / "themes" if checkout else Path(__file__).with_name("bundled_themes")
    themes, problems = {}, {}
    for path in (*sorted(bundled.glob("*")), *sorted(user_folder().glob("*"))):
        if path.suffix.lower() == ".toml" and not path.name.startswith("."):
            name = fold(clean(path.stem))
            try:
                with touching(path):
                    themes[name] = validated(Palette, parse_toml(read_text(path)))
            except InputError as error:
                problems[name] = error.phrase
    return themes, problems


def theme_named(typed: str) -> tuple[str, Palette]:
    themes, problems = find_themes()
    if (name := fold(typed)) in problems:
        raise InputError(problems[name])
    if name not in themes:
        raise unknown("noun.theme", typed, themes)
    return name, themes[name]
