"""Errors that tell a person what is wrong, where, and what to do."""

import difflib
import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from nbot.language.phrases import Phrase, say, verbatim


class NbotError(Exception):
    """Something a person can put right. Front ends show it without a traceback."""

    def __init__(self, problem: Phrase | str) -> None:
        super().__init__(problem)
        self.phrase = verbatim(problem) if isinstance(problem, str) else problem

    def __str__(self) -> str:
        return self.phrase.render()


class InputError(NbotError, ValueError):
    """A wrong entry, option or file. Nothing was changed."""


class SaveError(NbotError):
    """A save cannot be read or written."""


class ReplyError(NbotError):
    """A responder could not give a reply."""


def refuse(key: str, /, **values: Any) -> InputError:
    return InputError(Phrase(key, values))


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file or line in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise refuse("general.at", place=str(place), problem=error.phrase) from None


def suggest(typed: str, known: Iterable[str]) -> Phrase:
    """The nearest known word, or else the choices."""
    choices = list(known)
    if near := difflib.get_close_matches(typed[:80].casefold(), choices, n=1):
        return say("general.did_you_mean", word=near[0])
    key = "general.some_choices" if len(choices) > 30 else "general.choices"
    return say(key, choices=choices[:30]) if choices else verbatim("")


def unknown(what: str, typed: str, known: Iterable[str]) -> InputError:
    """`what` is the key of a noun, such as "noun.strategy"."""
    return refuse("general.unknown", what=say(what), typed=typed[:80], fix=suggest(typed, known))


_SYSTEM_CAUSES = {
    errno.ENOENT: "file.missing",
    errno.EISDIR: "file.is_folder",
    errno.EACCES: "file.forbidden",
    errno.EPERM: "file.forbidden",
    errno.EROFS: "file.forbidden",
    errno.ENOSPC: "file.disk_full",
    errno.EFBIG: "file.disk_full",
}


def system_cause(error: OSError) -> Phrase:
    if error.errno in _SYSTEM_CAUSES:
        return say(_SYSTEM_CAUSES[error.errno])
    return verbatim(error.strerror or str(error))
