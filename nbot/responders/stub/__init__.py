"""The offline responder: seeded, in English and Chinese, with no model behind it."""

import asyncio
import re
from collections.abc import AsyncIterator

from nbot.language.names import NARRATOR
from nbot.models.profile import ModelProfile
from nbot.prompt.request import ReplyRequest
from nbot.responders.stub.dialogue import speak
from nbot.responders.stub.narration import narrate

_PIECE = re.compile(r"[!-~]+\s*|.{1,2}", re.DOTALL)


class StubResponder:
    """`extra.pace` is the pause between words, in seconds. It never changes what is said."""

    def __init__(self, profile: ModelProfile | None = None) -> None:
        pace = profile.extra.get("pace") if profile else 0
        self._pace = pace if isinstance(pace, int | float) else 0

    async def reply(self, request: ReplyRequest) -> AsyncIterator[str]:
        text = narrate(request) if request.speaker == NARRATOR else speak(request)
        if not self._pace:
            yield text
            return
        for piece in _PIECE.findall(text):
            await asyncio.sleep(self._pace)
            yield piece
