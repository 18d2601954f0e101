"""Both prompt layouts on one llama.cpp server: tokens re-read, and replies in the wrong voice.

    python -m benchmarks.layouts http://127.0.0.1:PORT/v1 [--replies 60] [--seed 0]

The three characters of The Lantern Inn answer in turn, at the default budget. A reply is in the
wrong voice if it begins with someone else's name as a label, or claims to be someone else, or
speaks to its own speaker by name.
"""

import argparse
import asyncio
import re
import time
from collections import Counter
from collections.abc import AsyncIterator

from benchmarks.long_stories import LINES, play, print_table
from nbot.models.model import Chunk, Usage
from nbot.models.profile import ModelProfile
from nbot.prompt.request import Layout, ReplyRequest
from nbot.responders.lookup import Voice, Voices
from nbot.responders.openai import OpenAIResponder
from nbot.session.startup import Options, open_session

REPLY_TOKENS = 80


class Counting(OpenAIResponder):
    """It reads each reply to its end, because the server reports its counts last."""

    def __init__(self, profile: ModelProfile) -> None:
        super().__init__(profile)
        self.reread: Counter[int] = Counter()
        """By the message that a reply follows, so that its attempts count together."""
        self.wrong_voice = 0

    async def reply(self, request: ReplyRequest) -> AsyncIterator[Chunk]:
        chunks = [chunk async for chunk in super().reply(request)]
        text = "".join(chunk for chunk in chunks if isinstance(chunk, str))
        for usage in (chunk for chunk in chunks if isinstance(chunk, Usage)):
            # The first prompt counts in full, whatever the server still held from before.
            cached = usage.cached_tokens if self.reread else 0
            self.reread[request.history[-1].number] += usage.prompt_tokens - cached
        self.wrong_voice += in_wrong_voice(text, request)
        yield text


def in_wrong_voice(text: str, request: ReplyRequest) -> bool:
    roster = request.stage.everyone
    label = re.match(r"\W*([^:\n]{1,30}):", text)
    owner = label and roster.find(label[1].strip("* "))
    own_words = text[label.end() :] if label and owner else text
    own_words = own_words.strip().split("\n")[0]
    claimed = [
        roster.find(name) for name in re.findall(r"(?:I am|I'm|[Mm]y name is) (\w+)", own_words)
    ]
    return any(
        who and who != request.speaker for who in (owner, *claimed)
    ) or request.speaker in roster.addressed(own_words)


async def measure(url: str, layout: Layout, replies: int, seed: int) -> tuple[Counting, float]:
    profile = ModelProfile(base_url=url, layout=layout, max_tokens=REPLY_TOKENS)
    responder, started = Counting(profile), time.perf_counter()
    async with open_session(Options(seed=seed, strategy="round_robin"), []) as session:
        session.voices = Voices(Voice(profile, responder))
        await play(session, "/set round_robin_mode sequential")
        await play(session, "/set auto_narrate false")
        for turn in range(-(-replies // 3)):
            await play(session, LINES[turn % len(LINES)])
    assert len(responder.reread) >= replies, "the server did not answer every request"
    return responder, time.perf_counter() - started


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--replies", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    count = arguments.replies
    first, first_time = await measure(arguments.url, "speaker_first", count, arguments.seed)
    shared, shared_time = await measure(arguments.url, "shared", count, arguments.seed)
    figures = [
        (f"Tokens re-read over {count} replies", first.reread.total(), shared.reread.total()),
        ("Seconds in all", first_time, shared_time),
        ("Attempts in the wrong voice", first.wrong_voice, shared.wrong_voice),
    ]
    rows = [[name, f"{a:,.0f}", f"{b:,.0f}", f"{b / a:.3f}" if a else ""] for name, a, b in figures]
    print_table(["", "speaker_first", "shared", "Ratio"], rows)


if __name__ == "__main__":
    asyncio.run(main())
