"""What a responder is."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Protocol

from nbot.models.model import Chunk, Model, Reading
from nbot.models.profile import ModelProfile
from nbot.prompt.request import ReplyRequest


class Responder(Protocol):
    """Streams a reply. It is closed early when the user stops it or it has said enough.

    A plug-in is a callable, usually a class, that takes a `ModelProfile` and gives one of these.
    Raise `ReplyError` for a fault that the user can put right. An `aclose()` coroutine, if there
    is one, is awaited when the session ends.
    """

    def reply(self, request: ReplyRequest) -> AsyncIterator[Chunk]: ...


class ModelResponder(ABC):
    """A responder with a `Model` behind it, which nbot can also ask for other things."""

    def __init__(self, profile: ModelProfile, model: Model) -> None:
        self.model = model
        self.sizing = profile.sizing

    @abstractmethod
    def get_ready(self, request: ReplyRequest) -> AsyncGenerator[Chunk, None]:
        """Load the model, and learn its `sizing` for text like this request's."""

    @abstractmethod
    def read_ahead(self, request: ReplyRequest) -> AsyncGenerator[Reading, None]:
        """Have the model read as much of the next prompt as is known already."""

    async def aclose(self) -> None:
        await self.model.aclose()
