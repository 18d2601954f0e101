"""The user's own `config.toml`. Only this file and flags can name a server or a plug-in."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from nbot import folders
from nbot.errors import refuse, unknown
from nbot.files import parse_toml, read_text, replacing, touching
from nbot.phrases import Language
from nbot.profiles import Persona, Record
from nbot.validation import validated, with_folded_choices

STUB = "stub"
Layout = Literal["shared", "speaker_first"]


class ModelProfile(Record):
    """Who speaks for the characters, and how. It names the key's variable, never the key."""

    responder: str = "openai"
    base_url: str = ""
    model: str = ""
    api_key_env: str = ""
    temperature: float | None = Field(None, ge=0)
    top_p: float | None = Field(None, ge=0, le=1)
    max_tokens: int | None = Field(None, ge=1)
    extra: dict[str, JsonValue] = Field(default_factory=dict)
    layout: Layout = "shared"
    wait_for_think_end: bool = False
    review: bool = False
    parallel: int = Field(4, ge=1, le=32)
    retries: int = Field(2, ge=0, le=10)
    first_token_timeout: float = Field(300, gt=0)
    stall_timeout: float = Field(60, gt=0)

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        url = url.strip().rstrip("/")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if url and (not usable or not url.isprintable()):
            raise refuse("model.bad_url")
        if url and (parts.username or parts.password or parts.query):
            raise refuse("model.key_in_url")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str) -> str:
        if name and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}", name):
            raise refuse("model.key_not_variable")
        return name


class Settings(Record):
    lang: Language | None = None
    theme: str = ""
    user: Persona | None = None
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
