"""How much history leaves a prompt: much at once, so that the prompt's start seldom moves."""

import math
from collections.abc import Sequence

from nbot.character.stage import Stage
from nbot.story.nodes import Message


def count_leaving(lines: Sequence[Message], stage: Stage, room: float) -> int:
    """How many of the oldest lines must go for the rest to fit. The newest always stays."""
    excess = sum(line.tokens for line in lines) - room
    if excess <= 0:
        return 0
    # The room differs by speaker and server. Steps that come from the stage end on the same lines.
    step = max(1.0, stage.history_tokens / 2)
    while step > max(1.0, room * 2 / 3):
        step /= 2
    to_go, count = math.ceil(excess / step) * step, 0
    while to_go > 0 and count < len(lines) - 1:
        to_go -= lines[count].tokens
        count += 1
    return count
