"""A request as chat messages, within the token budget.

A server re-reads a prompt from the first token that differs from the last one. So whatever
depends on the speaker comes after the transcript, in a tail that is kept small.
"""

import math
from collections.abc import Container
from dataclasses import dataclass

from nbot.group.prompt import section
from nbot.language.errors import ReplyError
from nbot.language.phrases import say
from nbot.language.text import estimate_tokens
from nbot.prompt.blocks import Block, Place, Priority, blocks_for
from nbot.prompt.request import Layout, ReplyRequest, Sizing
from nbot.prompt.window import count_leaving, tokens_of, transcript_line

TEMPLATE_TOKENS = 16
CUE_TOKENS = 40
THINKING_TOKENS = 2000
_PLACES: dict[Layout, dict[str, tuple[Place, ...]]] = {
    "shared": {"system": (Place.SHARED,), "user": (Place.TRANSCRIPT, Place.OWN, Place.LAST)},
    "speaker_first": {"system": (Place.OWN, Place.SHARED), "user": (Place.TRANSCRIPT, Place.LAST)},
}


@dataclass(frozen=True)
class Prompt:
    """The messages to send, with an account of their size and of what did not fit."""

    messages: list[dict[str, str]]
    opening: list[dict[str, str]]
    """The messages as far as the next prompt will start with them, whoever speaks."""
    max_tokens: int
    budget: int
    tokens: dict[str, int]
    """By section."""
    left_out: list[str]
    dropped_messages: int

    @property
    def total(self) -> int:
        return sum(self.tokens.values()) + TEMPLATE_TOKENS


def check_budget(request: ReplyRequest) -> None:
    """A quick refusal, for any responder, when what must always be sent cannot fit."""
    stage = request.stage
    needed = stage.essential_tokens.get(request.speaker, 0) + stage.reply_tokens + CUE_TOKENS
    needed += tokens_of(request.history[-1]) if request.history else 0
    if needed > stage.budget:
        raise ReplyError(say("model.over_budget", needed=needed, budget=stage.budget))


def build_prompt(request: ReplyRequest, sizing: Sizing | None = None) -> Prompt:
    sizing = sizing or request.sizing
    stage, history = request.stage, request.history
    context, scale = sizing.size or stage.size
    budget = stage.config.budget_for(context)
    wanted = sizing.max_tokens or stage.reply_tokens + (THINKING_TOKENS if sizing.thinks else 0)
    reserved = min(wanted, max(1, budget // 2))
    room = (budget - reserved - TEMPLATE_TOKENS) / scale

    def spare(blocks: list[Block]) -> float:
        return room - sum(estimate_tokens(block.text) for block in blocks)

    newest = tokens_of(history[-1]) + 4 if history else 0
    blocks = blocks_for(request, full_cards=bool(stage.full_cards) and sizing.layout == "shared")
    if spare(blocks) < newest:
        blocks = blocks_for(request, full_cards=False)
    left_out = []
    for block in sorted(blocks, key=lambda block: block.priority):
        if spare(blocks) < newest and block.priority != Priority.ESSENTIAL:
            blocks.remove(block)
            left_out.append(block.name)
    if spare(blocks) < newest:
        needed = budget + round((newest - spare(blocks)) * scale)
        key = "model.over_context" if budget == context else "model.over_budget"
        raise ReplyError(say(key, needed=needed, budget=budget))
    kept = history[count_leaving(history, stage, spare(blocks) - 4) :]
    if transcript := section(request.language, "prompt.transcript", map(transcript_line, kept)):
        blocks.append(Block("history", transcript, Place.TRANSCRIPT))

    by_role = {
        role: [block for place in places for block in blocks if block.place == place]
        for role, places in _PLACES[sizing.layout].items()
    }
    tokens = {
        block.name: round(estimate_tokens(block.text) * scale)
        for placed in by_role.values()
        for block in placed
    }
    # A limit that the user set is sent as it is, unless the model has no room for it.
    free = (context or math.inf) - sum(tokens.values()) - TEMPLATE_TOKENS
    return Prompt(
        messages=_messages(by_role, tuple(Place)),
        opening=_messages(by_role, (Place.SHARED, Place.TRANSCRIPT)),
        max_tokens=max(reserved, int(min(wanted, free * 0.9))) if sizing.max_tokens else reserved,
        budget=budget,
        tokens=tokens,
        left_out=left_out,
        dropped_messages=request.older_messages + len(history) - len(kept),
    )


def _messages(by_role: dict[str, list[Block]], places: Container[Place]) -> list[dict[str, str]]:
    return [
        {"role": role, "content": "\n\n".join(b.text for b in blocks if b.place in places)}
        for role, blocks in by_role.items()
    ]
