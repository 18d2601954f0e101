"""Replies a second on one core: the stub, beside AutoGen's RoundRobinGroupChat replaying lines.

    python -m benchmarks.throughput

Ours are chosen by `natural`, composed, corrected, reviewed, stored and measured, as in
`nbot simulate`. Both sides make the same number of replies. The narrator's go through the same
steps, so they are counted; the last column leaves them out and keeps their cost.
"""

import asyncio
import gc
import time
from statistics import median

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.replay import ReplayChatCompletionClient

from benchmarks.long_stories import LINES, print_table
from nbot.inputs import limits
from nbot.lab.rehearsal import Rehearsal, Variant
from nbot.lab.scripts import Entry
from nbot.session.startup import Options, scene_for

TURNS = 200
ROUNDS = 15


async def nbot_replies(seed: int) -> tuple[int, int]:
    """All the replies, and the characters' alone."""
    rehearsal = Rehearsal(scene_for(Options(), []), [Entry("", f"/go {TURNS}")], Options())
    store, dynamics = await rehearsal.play(Variant("natural"), seed)
    return store.head.number - 1, dynamics.lines.total()


async def autogen_replies(count: int) -> int:
    names = ("mara", "tom", "edric")
    agents = [AssistantAgent(name, ReplayChatCompletionClient(LINES * TURNS)) for name in names]
    result = await RoundRobinGroupChat(list(agents), max_turns=count).run(task=LINES[0])
    return len(result.messages) - 1


async def main() -> None:
    gc.set_threshold(limits.OBJECTS_BETWEEN_COLLECTIONS)  # As the command does; here, for both.
    rounds = []
    for seed in range(ROUNDS):
        started = time.process_time()
        replies, spoken = await nbot_replies(seed)
        between = time.process_time()
        theirs = await autogen_replies(replies) / (time.process_time() - between)
        ours = replies / (between - started)
        rounds.append((ours, theirs, ours / theirs, ours * spoken / replies / theirs))
    row = [
        f"{median(column):.{digits}f}"
        for column, digits in zip(zip(*rounds, strict=True), (0, 0, 2, 2), strict=True)
    ]
    print_table(["nbot", "AutoGen", "Ratio", "Ratio without narration"], [row])


if __name__ == "__main__":
    asyncio.run(main())
