"""What a responder is."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Protocol

from nbot.character.request import ReplyRequest
from nbot.phrases import Phrase


@dataclass(frozen=True, slots=True)
class Thinking:
    """Reasoning that a server sends apart from the reply. It is kept only in the raw text."""

    text: str


@dataclass(frozen=True, slots=True)
class Usage:
    prompt_tokens: int
    cached_tokens: int
    reply_tokens: int


@dataclass(frozen=True, slots=True)
class Remark:
    """Something to tell the user that does not end the reply, such as a retry."""

    phrase: Phrase


Chunk = str | Thinking | Usage | Remark


class Responder(Protocol):
    """Streams a reply. It is closed early when the user stops it or it has said enough.

    A plug-in is a callable, usually a class, that takes a `ModelProfile` and gives one of these.
    Raise `ReplyError` for a fault that the user can put right. An `aclose()` coroutine, if there
    is one, is awaited when the session ends.
    """

    def reply(self, request: ReplyRequest) -> AsyncIterator[Chunk]: ...
