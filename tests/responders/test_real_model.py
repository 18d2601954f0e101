import os
from contextlib import aclosing

import pytest

from nbot.formats.settings import Settings
from nbot.models.model import Usage
from nbot.models.profile import ModelProfile
from nbot.models.server import Server

URL = os.environ.get("NBOT_TEST_MODEL_URL")


@pytest.mark.skipif(not URL, reason="NBOT_TEST_MODEL_URL names no llama.cpp server")
async def test_three_characters_play_on_llama_cpp_and_share_its_cache(seat):
    profile = ModelProfile(
        base_url=URL, max_tokens=40, temperature=0, extra={"logit_bias": [["\n", False]]}
    )
    table = await seat(
        files=["lantern-inn"], profile="p", settings=Settings(profiles={"p": profile})
    )
    await table.play("/set auto_narrate off", "/as tom Who cut the rope?")
    events = [await table.play(f"/next {who}") for who in ("mara", "edric", "tom") * 2]
    # So small a model sometimes writes nothing of its own, which is rightly refused.
    assert [e.failures for e in events if e.failures and "wrote only" not in e.failures] == []
    assert sum(bool(each.replies) for each in events) >= 3
    usages = [usage for each in events[1:] for usage in each.of(Usage)]
    assert usages
    assert all(usage.cached_tokens > 0.6 * usage.prompt_tokens for usage in usages)


@pytest.mark.skipif(not URL, reason="NBOT_TEST_MODEL_URL names no llama.cpp server")
async def test_the_request_after_a_cut_reply_still_finds_the_cache():
    server = Server(ModelProfile(base_url=URL))
    body = {
        "messages": [{"role": "user", "content": "Go on counting: " + "one two three, " * 60}],
        "stream": True,
        "stream_options": {"include_usage": True},
        "ignore_eos": True,
    }
    async with aclosing(server):
        async with aclosing(server.stream(body | {"max_tokens": 500})) as chunks:
            for _ in range(3):
                await anext(chunks)
        *_, usage = [chunk async for chunk in server.stream(body | {"max_tokens": 1})]
    assert usage.cached_tokens > 0.9 * usage.prompt_tokens
