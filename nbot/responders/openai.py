"""The responder that has a language model speak: it fits each prompt to what the model takes."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from nbot.language.phrases import say
from nbot.models.model import Chunk, Model, Remark, Usage
from nbot.models.openai import ServerModel
from nbot.models.profile import ModelProfile
from nbot.models.server_faults import Overflow
from nbot.prompt.builder import Prompt, build_prompt
from nbot.prompt.request import ReplyRequest
from nbot.responders.protocol import ModelResponder

SHRINKINGS = 4
TRUNCATED_BELOW = 0.4
"""A server that reports less than this share of our estimate has probably cut the prompt."""


class OpenAIResponder(ModelResponder):
    """Speaks through an OpenAI-compatible server."""

    def __init__(self, profile: ModelProfile, model: Model | None = None) -> None:
        super().__init__(profile, model or ServerModel(profile))
        self._advised = False

    async def reply(self, request: ReplyRequest) -> AsyncIterator[Chunk]:
        stage, shared = request.stage, self.sizing.layout == "shared"
        if shared and not stage.full_cards and len(stage.cast) > 1 and not self._advised:
            self._advised = True
            yield Remark(say("model.cards_too_large", budget=stage.budget_for_full_cards))
        for attempts_left in range(SHRINKINGS, -1, -1):
            prompt, started = build_prompt(request, self.sizing), False
            try:
                stream = self.model.stream(prompt.messages, prompt.max_tokens, request.seed)
                async with aclosing(stream) as chunks:
                    async for chunk in chunks:
                        started |= isinstance(chunk, str)
                        yield chunk
                        if isinstance(chunk, Usage) and (remark := self._calibrate(prompt, chunk)):
                            yield remark
                return
            except Overflow as overflow:
                if started or not attempts_left:
                    raise
                self._shrink(overflow, prompt)
                yield Remark(say("model.shrinking", context=self.sizing.context))

    def _shrink(self, fault: Overflow, prompt: Prompt) -> None:
        scale = self.sizing.scale * max(1.0, 1.05 * (fault.prompt_tokens or 0) / prompt.total)
        sent = prompt.total + prompt.max_tokens
        context = fault.context or sent
        if context >= sent and scale == self.sizing.scale:
            context = sent * 2 // 3
        self.sizing = self.sizing._replace(context=context, scale=scale)

    def _calibrate(self, prompt: Prompt, usage: Usage) -> Remark | None:
        ratio = usage.prompt_tokens / prompt.total
        if usage.prompt_tokens and ratio < TRUNCATED_BELOW:
            return Remark(say("model.truncated", read=usage.prompt_tokens, sent=prompt.total))
        # Only ever upwards: an estimate that wavered would move the start of the transcript.
        if ratio > 1:
            self.sizing = self.sizing._replace(scale=min(3.0, self.sizing.scale * ratio * 1.03))
        return None
