"""Trying a profile's model, for `nbot doctor` and the model screen."""

import time
from contextlib import aclosing

from nbot.language.errors import ReplyError, suggest
from nbot.language.phrases import Phrase, say
from nbot.models.keys import key_for
from nbot.models.local import LocalModel
from nbot.models.model import Model, Thinking
from nbot.models.openai import ServerModel
from nbot.models.profile import LOCAL, ModelProfile
from nbot.models.server_faults import ServerFault
from nbot.prompt.builder import THINKING_TOKENS
from nbot.review.thinking import ThinkingFilter

# Two roles, as in a story: some templates refuse the first.
_GREETING = [
    {"role": "system", "content": "You are an innkeeper."},
    {"role": "user", "content": "Say hello."},
]


async def list_models(profile: ModelProfile) -> list[str]:
    async with aclosing(ServerModel(profile)) as model:
        return await model.models()


async def try_model(profile: ModelProfile) -> Phrase:
    """Ask for a few words. A ReplyError says what is wrong and how to fix it."""
    started, profile = time.monotonic(), profile.model_copy(update={"retries": 0})
    model: Model = LocalModel(profile) if profile.responder == LOCAL else ServerModel(profile)
    async with aclosing(model):
        try:
            await _hear_a_word(model, profile.max_tokens)
        except ServerFault as fault:
            if fault.status in (401, 403) and not key_for(profile):
                variable = profile.api_key_env or "api_key_env"
                raise ReplyError(say("model.key_unset", variable=variable)) from None
            if fault.status == 404 and profile.model and profile.base_url:
                fix = suggest(profile.model, await list_models(profile))
                raise ReplyError(say("model.no_such_model", model=profile.model, fix=fix)) from None
            raise
        answer = say("model.answers", model=model.name, seconds=f"{time.monotonic() - started:.1f}")
        context = await model.context_size()
        return say("model.context_is", answer=answer, context=context) if context else answer


async def _hear_a_word(model: Model, max_tokens: int | None) -> None:
    room = min(max_tokens or THINKING_TOKENS, (await model.context_size() or 10**6) // 2)
    heard = ThinkingFilter()
    async with aclosing(model.stream(_GREETING, room, 0)) as chunks:
        async for chunk in chunks:
            if isinstance(chunk, Thinking):
                heard.thought_apart()
            elif isinstance(chunk, str):
                heard.feed(chunk)
            if heard.spoken.strip():
                return
    raise ReplyError(
        say("model.only_thought") if heard.has_thought else say("model.no_text", model=model.name)
    )
