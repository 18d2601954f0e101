"""A request as chat messages, within the token budget.

A server re-reads a prompt from the first token that differs from the last one. So whatever
depends on the speaker comes after the transcript, in a tail that is kept small.
"""

from dataclasses import dataclass
from typing import NamedTuple

from nbot.character.history import count_leaving
from nbot.character.request import ReplyRequest
from nbot.errors import ReplyError
from nbot.group.narrator import NarratorCharacter
from nbot.group.prompt import relation_line, section
from nbot.names import NARRATOR
from nbot.phrases import say, words
from nbot.review.time_context import CONTINUOUS, format_real_time_prompt_context
from nbot.settings import Layout
from nbot.story.nodes import Message
from nbot.text import estimate_tokens

TEMPLATE_TOKENS = 16
CUE_TOKENS = 40
GIST_CHARS = 100
RELATIONS_SHOWN = 5
_SHARED = ("scene", "cast", "rules")
_TAIL = ("card", "voice", "instructions", "lore", "memories", "relations", "time")
_LAST = ("presence", "hints", "last_word", "cue")
_FIRST_TO_GO = (
    "voice",
    "lore",
    "memories",
    "relations",
    "cast",
    "scene",
    "time",
    "presence",
    "hints",
)


class Sizing(NamedTuple):
    """What is known of the server that a prompt is for."""

    layout: Layout = "shared"
    scale: float = 1.0
    """Its tokens for each one that we estimate."""
    context: int | None = None
    max_tokens: int | None = None


@dataclass(frozen=True)
class Prompt:
    messages: list[dict[str, str]]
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
    needed += request.history[-1].tokens if request.history else 0
    if needed > stage.config.token_budget:
        raise ReplyError(say("model.over_budget", needed=needed, budget=stage.config.token_budget))


def build_prompt(request: ReplyRequest, sizing: Sizing | None = None) -> Prompt:
    sizing = sizing or Sizing()
    stage = request.stage
    budget = min(stage.config.token_budget, sizing.context or stage.config.token_budget)
    max_tokens = min(sizing.max_tokens or stage.reply_tokens, max(1, budget // 2))
    room = (budget - max_tokens - TEMPLATE_TOKENS) / sizing.scale
    history = request.history

    def spare(parts: dict[str, str]) -> float:
        return room - sum(map(estimate_tokens, filter(None, parts.values())))

    newest = history[-1].tokens + 4 if history else 0
    parts = _parts(request, full_cards=bool(stage.full_cards) and sizing.layout == "shared")
    if spare(parts) < newest:
        parts = _parts(request, full_cards=False)
    left_out = []
    for name in _FIRST_TO_GO:
        if spare(parts) < newest and parts.pop(name, ""):
            left_out.append(name)
    if spare(parts) < newest:
        needed = budget + round((newest - spare(parts)) * sizing.scale)
        key = "model.over_budget" if budget == stage.config.token_budget else "model.over_context"
        raise ReplyError(say(key, needed=needed, budget=budget))
    kept = history[count_leaving(history, stage, spare(parts) - 4) :]
    parts["history"] = section(request.language, "prompt.transcript", map(_line, kept))

    system, user = _SHARED, ("history", *_TAIL, *_LAST)
    if sizing.layout == "speaker_first":
        system, user = (*_TAIL, *_SHARED), ("history", *_LAST)  # type: ignore[assignment]
    return Prompt(
        messages=[
            {"role": role, "content": "\n\n".join(filter(None, map(parts.get, names)))}
            for role, names in (("system", system), ("user", user))
        ],
        max_tokens=max_tokens,
        budget=budget,
        tokens={
            n: round(estimate_tokens(parts[n]) * sizing.scale)
            for n in (*system, *user)
            if parts.get(n)
        },
        left_out=left_out,
        dropped_messages=request.older_messages + len(history) - len(kept),
    )


def _line(message: Message) -> str:
    return f"{message.name}: {message.text}"


def _parts(request: ReplyRequest, *, full_cards: bool) -> dict[str, str]:
    stage, context, language = request.stage, request.context, request.language
    parts = {
        "scene": stage.scene,
        "cast": stage.full_cards if full_cards else stage.short_cards,
        "rules": stage.rules,
        "lore": section(language, "prompt.lore", (entry.content for entry in context.lore)),
        "time": _time(request),
    }
    present = [stage.cast[who].name for who in request.present]
    if request.speaker == NARRATOR:
        narrator = NarratorCharacter(language)
        where = narrator.build_scene_context(present)
        return parts | {"cue": narrator.build_narrate_prompt(request.trigger, where, "")}
    member = stage.cast[request.speaker]
    # With everyone's card far above, a small model needs reminding which is its own.
    gist = stage.gist(member, GIST_CHARS) if full_cards else ""
    if not full_cards:
        parts |= {"card": stage.cards[member.id], "voice": stage.voices.get(member.id, "")}
    if request.private:
        parts["presence"] = words(language, "prompt.whisper")
    elif len(present) < len(stage.cast):
        parts["presence"] = words(language, "prompt.present", text=present)
    return parts | {
        "instructions": member.system_prompt,
        "memories": section(
            language, "prompt.memories", (f"- {m.text}" for m in context.memories), name=member.name
        ),
        "relations": section(language, "prompt.feelings", _relations(request), name=member.name),
        "hints": "\n".join(words(language, f"prompt.hint_{hint}") for hint in context.hints),
        "last_word": member.post_history_instructions,
        "cue": words(language, "prompt.cue", name=member.name, gist=gist and f"{gist} "),
    }


def _relations(request: ReplyRequest) -> list[str]:
    feelings = request.context.feelings
    listener = request.answering.speaker if request.answering else ""
    closest = sorted(feelings, key=lambda who: (who != listener, -sum(feelings[who].values())))
    names = request.stage.everyone.names
    return [
        relation_line(request.language, names[who], feelings[who].__getitem__)
        for who in closest[:RELATIONS_SHOWN]
    ]


def _time(request: ReplyRequest) -> str:
    context = request.context.real_time_context
    if context.get("continuity_level") == CONTINUOUS:
        # Most turns, so it is kept short. A small model would copy a line led by a timestamp.
        now = context["current_time"][:16].replace("T", " ")
        return section(request.language, "prompt.time", [context["roleplay_hint"]], now=now)
    return format_real_time_prompt_context(context, language=request.language)
