"""The responder for OpenAI-compatible servers: retries, and learning what each server needs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from nbot.character.prompt import Prompt, Sizing, build_prompt
from nbot.character.request import ReplyRequest
from nbot.errors import ReplyError
from nbot.phrases import say
from nbot.responders.protocol import Chunk, Remark, Usage
from nbot.responders.server import Server
from nbot.responders.server_faults import Overflow, ServerFault
from nbot.settings import ModelProfile

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 30
ADAPTATIONS = 4
TRUNCATED_BELOW = 0.4
"""A server that reports less than this share of our estimate has probably cut the prompt."""
_OPTIONAL_FIELDS = ("stream_options", "seed", "response_format")


class OpenAIResponder:
    def __init__(self, profile: ModelProfile) -> None:
        self.sizing = Sizing(profile.layout, max_tokens=profile.max_tokens)
        self.model = profile.model
        self._profile = profile
        self._server = Server(profile)
        self._length_field = "max_tokens"
        self._advised = False
        self._refused_fields: set[str] = set()

    async def aclose(self) -> None:
        await self._server.aclose()

    async def models(self) -> list[str]:
        return await self._server.models()

    async def reply(self, request: ReplyRequest) -> AsyncIterator[Chunk]:
        retries = adaptations = 0
        stage, shared = request.stage, self.sizing.layout == "shared"
        if shared and not stage.full_cards and len(stage.cast) > 1 and not self._advised:
            self._advised = True
            yield Remark(say("model.cards_too_large", budget=stage.budget_for_full_cards))
        while True:
            prompt, started = build_prompt(request, self.sizing), False
            try:
                body = await self._body(prompt.messages, prompt.max_tokens, seed=request.seed)
                async with aclosing(self._server.stream(body)) as chunks:
                    async for chunk in chunks:
                        started = True
                        yield chunk
                        if isinstance(chunk, Usage) and (remark := self._calibrate(prompt, chunk)):
                            yield remark
                return
            except ServerFault as fault:
                if started:
                    raise
                if adaptations < ADAPTATIONS and self._adapt(fault, prompt):
                    adaptations += 1
                    if isinstance(fault, Overflow):
                        yield Remark(say("model.shrinking", context=self.sizing.context))
                    continue
                wait = FIRST_BACKOFF_SECONDS * 2**retries if fault.wait is None else fault.wait
                if (
                    not fault.passing
                    or retries >= self._profile.retries
                    or wait > LONGEST_WAIT_SECONDS
                ):
                    raise
                retries += 1
                yield Remark(say("model.retrying", problem=fault.phrase, seconds=f"{wait:.1f}"))
                await asyncio.sleep(wait)

    async def ask(
        self, question: str, max_tokens: int, schema: dict[str, Any] | None = None
    ) -> str:
        """One answer outside the story, without retries: for reviews and connection tests."""
        fields = {}
        if schema:
            named = {"name": "answer", "schema": schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": named}
        adaptations = 0
        while True:
            body = await self._body([{"role": "user", "content": question}], max_tokens, **fields)
            try:
                return "".join([c async for c in self._server.stream(body) if isinstance(c, str)])
            except ServerFault as fault:
                if (adaptations := adaptations + 1) > ADAPTATIONS or not self._adapt_fields(fault):
                    raise

    async def _body(
        self, messages: list[dict[str, str]], max_tokens: int, **fields: Any
    ) -> dict[str, Any]:
        """No stop strings: servers differ on them, and Self-Correction stops the stream itself."""
        if not self.model:
            if len(models := await self.models()) != 1:
                key = "model.choose_one" if models else "model.none_loaded"
                raise ReplyError(say(key, choices=models[:12]))
            self.model = models[0]
        body = {
            "model": self.model,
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

    def _adapt(self, fault: ServerFault, prompt: Prompt) -> bool:
        """Learn from a refusal; True if the next request will differ."""
        if not isinstance(fault, Overflow):
            return self._adapt_fields(fault)
        scale = self.sizing.scale * max(1.0, 1.05 * (fault.prompt_tokens or 0) / prompt.total)
        sent = prompt.total + prompt.max_tokens
        context = fault.context or sent
        if context >= sent and scale == self.sizing.scale:
            context = sent * 2 // 3
        self.sizing = self.sizing._replace(context=context, scale=scale)
        return True

    def _adapt_fields(self, fault: ServerFault) -> bool:
        if "max_completion_tokens" in fault.detail and self._length_field == "max_tokens":
            self._length_field = "max_completion_tokens"
            return True
        refused = {name for name in _OPTIONAL_FIELDS if name in fault.detail} - self._refused_fields
        self._refused_fields |= refused
        return bool(refused)

    def _calibrate(self, prompt: Prompt, usage: Usage) -> Remark | None:
        ratio = usage.prompt_tokens / prompt.total
        if usage.prompt_tokens and ratio < TRUNCATED_BELOW:
            return Remark(say("model.truncated", read=usage.prompt_tokens, sent=prompt.total))
        # Only ever upwards: an estimate that wavered would move the start of the transcript.
        if ratio > 1:
            self.sizing = self.sizing._replace(scale=min(3.0, self.sizing.scale * ratio * 1.03))
        return None
