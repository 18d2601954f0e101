"""The `Model` that an OpenAI-compatible server is. It learns which fields that server takes."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from nbot.language.errors import ReplyError
from nbot.language.phrases import say
from nbot.models.model import Chunk, Messages, Remark
from nbot.models.profile import ModelProfile
from nbot.models.server import Server
from nbot.models.server_faults import ServerFault

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 30
_OPTIONAL_FIELDS = ("stream_options", "seed", "response_format")


class ServerModel:
    """Implements `Model`."""

    def __init__(self, profile: ModelProfile) -> None:
        self.name = profile.model
        self._profile = profile
        self._server = Server(profile)
        self._length_field = "max_tokens"
        self._refused_fields: set[str] = set()

    async def aclose(self) -> None:
        await self._server.aclose()

    async def models(self) -> list[str]:
        return await self._server.models()

    async def count_tokens(self, text: str) -> int | None:
        return None

    async def context_size(self) -> int | None:
        return None

    async def stream(
        self, messages: Messages, max_tokens: int, seed: int
    ) -> AsyncGenerator[Chunk, None]:
        retries, started = 0, False
        while True:
            try:
                body = await self._body(messages, max_tokens, seed=seed)
                async with aclosing(self._server.stream(body)) as chunks:
                    async for chunk in chunks:
                        started = True
                        yield chunk
                return
            except ServerFault as fault:
                if started:
                    raise
                if self._adapt_fields(fault):
                    continue
                wait = FIRST_BACKOFF_SECONDS * 2**retries if fault.wait is None else fault.wait
                worth_waiting = fault.passing and wait <= LONGEST_WAIT_SECONDS
                if not worth_waiting or retries >= self._profile.retries:
                    raise
                retries += 1
                yield Remark(say("model.retrying", problem=fault.phrase, seconds=f"{wait:.1f}"))
                await asyncio.sleep(wait)

    async def ask(
        self, question: str, max_tokens: int, schema: dict[str, Any] | None = None
    ) -> str:
        fields = {}
        if schema:
            named = {"name": "answer", "schema": schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": named}
        while True:
            body = await self._body([{"role": "user", "content": question}], max_tokens, **fields)
            try:
                return "".join([c async for c in self._server.stream(body) if isinstance(c, str)])
            except ServerFault as fault:
                if not self._adapt_fields(fault):
                    raise

    async def _body(
        self, messages: list[dict[str, str]], max_tokens: int, **fields: Any
    ) -> dict[str, Any]:
        """No stop strings: servers differ on them, and Self-Correction stops the stream itself."""
        if not self.name:
            if len(models := await self.models()) != 1:
                key = "model.choose_one" if models else "model.none_loaded"
                raise ReplyError(say(key, choices=models[:12]))
            self.name = models[0]
        body = {
            "model": self.name,
            self._length_field: max_tokens,
            "temperature": self._profile.temperature,
            "top_p": self._profile.top_p,
            "stream_options": {"include_usage": True},
            **fields,
            **self._profile.extra,
            "messages": messages,
            "stream": True,
        }
        # KoboldCpp fails on a null.
        return {k: v for k, v in body.items() if v is not None and k not in self._refused_fields}

    def _adapt_fields(self, fault: ServerFault) -> bool:
        if "max_completion_tokens" in fault.detail and self._length_field == "max_tokens":
            self._length_field = "max_completion_tokens"
            return True
        refused = {name for name in _OPTIONAL_FIELDS if name in fault.detail} - self._refused_fields
        self._refused_fields |= refused
        return bool(refused)
