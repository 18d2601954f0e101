"""Asking a model what an exchange did. Its answer is checked and bounded before it counts."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from nbot.language.errors import ReplyError
from nbot.language.names import Roster
from nbot.language.phrases import say, verbatim, words
from nbot.language.text import clean, one_line
from nbot.review.pipeline import Delta, Exchange, Judgement
from nbot.review.thinking import without_thinking

LARGEST_DELTA = 8
ANSWER_TOKENS = 400
QUOTED_CHARS = 1500

Ask = Callable[[str, int, dict[str, Any]], Awaitable[str]]


class _Change(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    who: str
    towards: str
    dimension: Literal["trust", "affection", "rivalry"]
    delta: float
    reason: str = Field(min_length=1)


class _Answer(BaseModel):
    changes: list[_Change] = Field(max_length=6)
    memory_value: float = Field(ge=0, le=1)


async def judge(exchange: Exchange, roster: Roster, ask: Ask) -> Judgement:
    lines = [(exchange.listener, exchange.prompt), (exchange.speaker, exchange.reply)]
    said = "\n".join(f"{roster.names[who]}: {text[:QUOTED_CHARS]}" for who, text in lines if text)
    question = words(exchange.language, "prompt.review", text=said, limit=LARGEST_DELTA)
    text = await ask(question, ANSWER_TOKENS, _Answer.model_json_schema())
    text = without_thinking(text)
    try:
        answer = _Answer.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError:
        raise ReplyError(say("model.review_shape")) from None
    deltas = {}
    for change in answer.changes:
        a, b = roster.find(change.who), roster.find(change.towards)
        if not a or not b:
            raise ReplyError(say("model.review_shape"))
        amount = max(-LARGEST_DELTA, min(LARGEST_DELTA, change.delta))
        reason = verbatim(one_line(clean(change.reason), 120))
        deltas[frozenset((a, b)), change.dimension] = Delta(a, b, change.dimension, amount, reason)
    return Judgement(list(deltas.values()), answer.memory_value)
