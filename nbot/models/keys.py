"""A server's key: from the environment, the system's keyring, or pasted for this run only.

A key is kept under its server's address, so that it can never be sent to another.
"""

import os

from nbot.language.errors import refuse
from nbot.models.profile import ModelProfile

_SERVICE = "nbot"
_for_this_run: dict[str, str] = {}


def key_for(profile: ModelProfile) -> str:
    key = _for_this_run.get(profile.base_url) or os.environ.get(profile.api_key_env, "").strip()
    if not key and profile.key_in_keyring:
        key = _from_keyring(profile.base_url)
    return _checked(key, profile.api_key_env or "keyring")


def keep_for_this_run(base_url: str, key: str) -> None:
    _for_this_run[base_url] = _checked(key, "api_key")


def keep_in_keyring(base_url: str, key: str) -> bool:
    """False if this system has no keyring that works."""
    import keyring

    try:
        keyring.set_password(_SERVICE, base_url, key)
        return keyring.get_password(_SERVICE, base_url) == key
    except Exception:  # Each system's backend raises errors of its own.
        return False


def _from_keyring(base_url: str) -> str:
    import keyring

    try:
        return keyring.get_password(_SERVICE, base_url) or ""
    except Exception:
        raise refuse("model.keyring_closed") from None


def _checked(key: str, place: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise refuse("model.bad_key", variable=place)
    return key
