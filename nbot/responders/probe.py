"""Trying a profile's server, for `nbot doctor` and the model screen."""

import os
import time
from contextlib import aclosing

from nbot.errors import ReplyError, suggest
from nbot.phrases import Phrase, say
from nbot.responders.openai import OpenAIResponder
from nbot.responders.server_faults import ServerFault
from nbot.settings import ModelProfile


async def list_models(profile: ModelProfile) -> list[str]:
    async with aclosing(OpenAIResponder(profile)) as responder:
        return await responder.models()


async def try_model(profile: ModelProfile) -> Phrase:
    """Ask for a few tokens. A ReplyError says what is wrong and how to fix it."""
    started = time.monotonic()
    async with aclosing(OpenAIResponder(profile)) as responder:
        try:
            await responder.ask("Say hello.", 16)
        except ServerFault as fault:
            if fault.phrase.key == "model.unauthorised" and not os.environ.get(profile.api_key_env):
                variable = profile.api_key_env or "api_key_env"
                raise ReplyError(say("model.key_unset", variable=variable)) from None
            if fault.phrase.key == "model.not_found" and profile.model:
                fix = suggest(profile.model, await responder.models())
                raise ReplyError(say("model.no_such_model", model=profile.model, fix=fix)) from None
            raise
        return say(
            "model.answers", model=responder.model, seconds=f"{time.monotonic() - started:.1f}"
        )
