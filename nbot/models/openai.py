"""The `Model` that an OpenAI-compatible server is. It learns what that server takes."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from nbot.language.errors import ReplyError
from nbot.language.phrases import say
from nbot.models.dialects import Dialect, LlamaCpp, Ollama, dialect_of, llama_cpp_props
from nbot.models.keys import key_for
from nbot.models.model import Chunk, Loading, Messages, Remark, Thinking
from nbot.models.profile import SAMPLERS, ModelProfile
from nbot.models.server import Server
from nbot.models.server_faults import ServerFault

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 30
_OPTIONAL_FIELDS = ("stream_options", "seed", "response_format")
_NO_SYSTEM_ROLE = re.compile(
    r"system (?:role|message|prompt)s?.{0,20}not (?:supported|allowed)|roles must alternate"
    r"|developer instruction is not enabled"
    r"|(?:unsupported|not support|only user).{0,40}(?:system|roles)",
    re.IGNORECASE,
)


class ServerModel:
    """Implements `Model`."""

    def __init__(self, profile: ModelProfile, key: str | None = None) -> None:
        self.name = profile.model
        self._profile = profile
        self._server = Server(profile, key_for(profile) if key is None else key)
        self._dialect: Dialect | None = None
        self._length_field = "max_tokens"
        self._refused_fields: set[str] = set()
        self._takes_system_role = True
        self._streams = 0

    async def aclose(self) -> None:
        await self._server.aclose()

    async def models(self) -> list[str]:
        return list(await self._server.listing())

    async def load(self) -> AsyncGenerator[Chunk, None]:
        retries = 0
        while not self._dialect:
            try:
                listed = await self._listed()
            except ServerFault as fault:
                async for remark in self._pause_after(fault, retries):
                    yield remark
                retries += 1
                continue
            dialect = await dialect_of(self._server, self.name, listed)
            if isinstance(dialect, Ollama):
                yield Loading(self.name)
            await dialect.load()
            self._dialect = dialect

    async def reads_ahead(self) -> bool:
        if not self._server.is_local or not (self._dialect or await llama_cpp_props(self._server)):
            return False
        return isinstance(await self._loaded(), LlamaCpp)

    async def count_tokens(self, text: str) -> int | None:
        return await (await self._loaded()).count_tokens(text)

    async def context_size(self) -> int | None:
        known = (self._profile.context, (await self._loaded()).context)
        return min(filter(None, known), default=None)

    async def stream(
        self, messages: Messages, max_tokens: int, seed: int, *, quotes: bool = False
    ) -> AsyncGenerator[Chunk, None]:
        dialect = await self._loaded()
        await dialect.check_fits(messages, max_tokens)
        fields = {} if self._streams else dialect.slot_fields(in_story=True)
        if quotes:
            fields |= dialect.quoting_fields()
        retries, started = 0, False
        self._streams += 1
        try:
            while True:
                try:
                    body = self._body(dialect, messages, max_tokens, fields | {"seed": seed})
                    async with aclosing(self._server.stream(body)) as chunks:
                        async for chunk in chunks:
                            started |= isinstance(chunk, str | Thinking)
                            yield chunk
                    return
                except ServerFault as fault:
                    if started:
                        raise
                    if not self._adapt(fault, dialect):
                        async for remark in self._pause_after(fault, retries):
                            yield remark
                        retries += 1
        finally:
            self._streams -= 1

    async def ask(
        self, question: str, max_tokens: int, schema: dict[str, Any] | None = None
    ) -> str:
        dialect = await self._loaded()
        fields = dialect.slot_fields(in_story=False) | dialect.quoting_fields()
        if schema:
            named = {"name": "answer", "schema": schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": named}
        messages = [{"role": "user", "content": question}]
        await dialect.check_fits(messages, max_tokens)
        while True:
            body = self._body(dialect, messages, max_tokens, fields)
            try:
                return "".join([c async for c in self._server.stream(body) if isinstance(c, str)])
            except ServerFault as fault:
                if not self._adapt(fault, dialect):
                    raise

    async def _loaded(self) -> Dialect:
        async for _ in self.load():
            pass
        assert self._dialect
        return self._dialect

    async def _listed(self) -> dict[str, Any]:
        """What the server lists of our model, which is its only one unless the profile names it."""
        try:
            listing = await self._server.listing()
        except ServerFault as fault:
            if self.name and not fault.passing:  # Some servers list nothing, and answer well.
                return {}
            raise
        if not self.name:
            if len(listing) != 1:
                key = "model.choose_one" if listing else "model.none_loaded"
                raise ReplyError(say(key, choices=list(listing)[:12]))
            (self.name,) = listing
        return listing.get(self.name, {})

    async def _pause_after(self, fault: ServerFault, retries: int) -> AsyncGenerator[Remark, None]:
        """Raises the fault, unless another try is worth waiting for."""
        wait = FIRST_BACKOFF_SECONDS * 2**retries if fault.wait is None else fault.wait
        if not fault.passing or wait > LONGEST_WAIT_SECONDS or retries >= self._profile.retries:
            raise fault
        yield Remark(say("model.retrying", problem=fault.phrase, seconds=f"{wait:.1f}"))
        await asyncio.sleep(wait)

    def _body(
        self, dialect: Dialect, messages: Messages, max_tokens: int, fields: dict[str, Any]
    ) -> dict[str, Any]:
        """No stop strings: servers differ on them, and Self-Correction stops the stream itself."""
        if not self._takes_system_role:
            messages = [{"role": "user", "content": "\n\n".join(m["content"] for m in messages)}]
        body = {
            "model": self.name,
            self._length_field: max_tokens,
            "stream_options": {"include_usage": True},
            **dialect.defaults,
            **self._profile.model_dump(include=set(SAMPLERS), exclude_none=True),
            **fields,
            **self._profile.extra,
            "messages": messages,
            "stream": True,
        }
        # KoboldCpp fails on a null.
        return {k: v for k, v in body.items() if v is not None and k not in self._refused_fields}

    def _adapt(self, fault: ServerFault, dialect: Dialect) -> bool:
        """Learn from a refusal; True if the next request will differ."""
        if "max_completion_tokens" in fault.detail and self._length_field == "max_tokens":
            self._length_field = "max_completion_tokens"
            return True
        if self._takes_system_role and _NO_SYSTEM_ROLE.search(fault.detail):
            self._takes_system_role = False
            return True
        optional = {*_OPTIONAL_FIELDS, *dialect.defaults} - self._refused_fields
        refused = {name for name in optional if name in fault.detail}
        self._refused_fields |= refused
        return bool(refused)
