import os

import pytest

from nbot.responders.protocol import Usage
from nbot.settings import ModelProfile, Settings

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
    # So small a model sometimes writes only someone else's line, which is rightly refused.
    assert all(not each.failures or "other people's lines" in each.failures for each in events)
    assert sum(bool(each.replies) for each in events) >= 3
    usages = [usage for each in events[1:] for usage in each.of(Usage)]
    assert usages
    assert all(usage.cached_tokens > 0.6 * usage.prompt_tokens for usage in usages)
