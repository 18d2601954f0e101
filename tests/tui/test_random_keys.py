"""No order of keys may crash a screen, or leave a story that does not open again."""

import asyncio
import os
import random

import httpx
import pytest

from tests.support.cards import png, v2

ROUNDS = int(os.environ.get("NBOT_TEST_KEY_ROUNDS", "1"))
PRESSES = 30
KEYS = [
    *["enter", "down"] * 5,
    *["escape", "tab", "ctrl+s", "up"] * 2,
    *["left", "right", "home", "end", "pagedown", "backspace", "delete", "space", "shift+tab"],
    *["ctrl+o", "ctrl+x", "ctrl+z", "ctrl+t", "ctrl+l"],
    *"aehpstwxy9[雨",
]
OPENERS = ["tab", "ctrl+t", "ctrl+l", "ctrl+n", "ctrl+o", "f2", "f4", "f7", "f8", "f9", "f10"]


@pytest.fixture
def shut_in(monkeypatch, tmp_path):
    """No key reaches a server, an editor, or a folder outside the test's own."""

    async def refuse(_transport, request):
        raise httpx.ConnectError("refused", request=request)

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", refuse)
    for name in ("VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    deep = tmp_path.joinpath(*"d" * 40)
    deep.mkdir(parents=True)
    monkeypatch.chdir(deep)


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("opener", OPENERS)
def test_random_keys_leave_the_app_and_its_saves_whole(
    sit, shut_in, nbot, write, home, opener, seed
):
    async def play():
        async with sit("lantern-inn", size=(80, 24), language=chance.choice(["en", "zh"])) as me:
            await me.send("/spoilers on", "Mara, who cut the rope?")
            for count in range(PRESSES):
                if not count or (len(me.app.screen_stack) == 1 and chance.random() < 0.6):
                    await me.press(opener)
                await me.press(chance.choice(KEYS))
            assert me.app.is_running

    chance = random.Random(f"{opener}{seed}")
    card = write("ann.png", png(chara=v2()))
    assert nbot("library", "add", card).status == 0
    asyncio.run(play())
    assert card.read_bytes() == png(chara=v2())
    assert {nbot("export", save).status for save in home.glob("saves/*.nbot")} == {0}
