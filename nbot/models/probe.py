"""Trying a profile's server, for `nbot doctor` and the model screen."""

import os
import time
from contextlib import aclosing

from nbot.language.errors import ReplyError, suggest
from nbot.language.phrases import Phrase, say
from nbot.models.openai import ServerModel
from nbot.models.profile import ModelProfile
from nbot.models.server_faults import ServerFault


async def list_models(profile: ModelProfile) -> list[str]:
    async with aclosing(ServerModel(profile)) as model:
        return await model.models()


async def try_model(profile: ModelProfile) -> Phrase:
    """Ask for a few tokens. A ReplyError says what is wrong and how to fix it."""
    started = time.monotonic()
    async with aclosing(ServerModel(profile)) as model:
        try:
            await model.ask("Say hello.", 16)
        except ServerFault as fault:
            if fault.status in (401, 403) and not os.environ.get(profile.api_key_env):
                variable = profile.api_key_env or "api_key_env"
                raise ReplyError(say("model.key_unset", variable=variable)) from None
            if fault.status == 404 and profile.model:
                fix = suggest(profile.model, await model.models())
                raise ReplyError(say("model.no_such_model", model=profile.model, fix=fix)) from None
            raise
        return say("model.answers", model=model.name, seconds=f"{time.monotonic() - started:.1f}")
