"""The user's own `config.toml`. Only this file and flags can name a server or a plug-in."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue, model_validator

from nbot.cast.characters import Persona, Prose, Record
from nbot.inputs import folders
from nbot.inputs.files import parse_toml, read_text, replacing, touching
from nbot.inputs.validation import validated, with_folded_choices
from nbot.language.errors import unknown
from nbot.language.phrases import Language
from nbot.models.profile import STUB, ModelProfile


class Settings(Record):
    lang: Language | None = None
    theme: str = ""
    user: Persona | None = None
    note: Prose = ""
    rules: Prose = ""
    """These two are for new stories that have none of their own."""
    profile: str = STUB
    profiles: dict[str, ModelProfile] = Field(default_factory=dict)
    speakers: dict[str, str] = Field(default_factory=dict)
    """A character's id or name, or `narrator`, to the profile that speaks for them."""
    config: dict[str, JsonValue] = Field(default_factory=dict)
    """GroupConfig values for scenes that do not set them."""

    @model_validator(mode="after")
    def _profiles_exist(self) -> "Settings":
        for name in (self.profile, *self.speakers.values()):
            self.profile_named(name)
        return self

    def profile_named(self, name: str) -> ModelProfile:
        known = {STUB: ModelProfile(responder=STUB)} | self.profiles
        if name not in known:
            raise unknown("noun.profile", name, known)
        return known[name]


def settings_path() -> Path:
    return folders.settings_folder() / "config.toml"


def load_settings() -> Settings:
    path = settings_path()
    with touching(path):
        if not path.exists():
            return Settings.model_construct()
        return validated(Settings, with_folded_choices(parse_toml(read_text(path), quote=False)))


def update_settings(values: Mapping[tuple[str, ...], Any]) -> Settings:
    """Set keys, given by their paths, keeping comments. `None` removes a key."""
    import tomlkit

    path = settings_path()
    load_settings()  # A file that cannot be read is reported, never written over.
    with touching(path):
        document = tomlkit.parse(read_text(path) if path.exists() else "")
        for (*tables, key), value in values.items():
            table: Any = document
            for name in tables:
                table = table.setdefault(name, {})
            if value is None:
                table.pop(key, None)
            else:
                table[key] = value
        settings = validated(Settings, with_folded_choices(document.unwrap()))
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        stream.write(document.as_string())
    return settings
