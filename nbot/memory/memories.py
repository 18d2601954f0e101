"""Which memories come to mind, and which lines become memories as they leave the prompt."""

from collections.abc import Mapping, Sequence

from nbot.language.names import USER
from nbot.language.phrases import say
from nbot.language.text import key_terms
from nbot.prompt.stage import Stage
from nbot.review.pipeline import MEMORY_THRESHOLD, quote
from nbot.story.nodes import PINNED, Memory, Message

RECALLED = 3
CUE_TERMS = 16
FADING_THRESHOLD = 0.3
KEPT_A_STEP = 12


def search_terms(who: str, heard: Sequence[Message]) -> list[str]:
    """What to look up: the newest line's longest words, their newest memories, and pinned ones."""
    terms = sorted(key_terms(heard[-1].text), key=len, reverse=True) if heard else []
    return [*terms[:CUE_TERMS], f"@{who}", PINNED]


def rank(found: Mapping[str, Sequence[Memory]], window_start: int) -> tuple[Memory, ...]:
    """All the pinned ones, then the most relevant. A rare word counts more than a common one."""
    scores: dict[int, float] = {}
    memories: dict[int, Memory] = {}
    for term in sorted(found):
        weight = 0 if term[0] in "@!" else 1 / len(found[term])
        for memory in found[term]:
            memories[memory.id] = memory
            scores[memory.id] = scores.get(memory.id, 0.1 * memory.value) + weight
    best = [memories[key] for key in sorted(scores, key=lambda key: (-scores[key], -key))]
    loose = [memory for memory in best if not memory.pinned]
    # What is still in the transcript hardly needs recalling, and would lengthen the tail.
    faded = [memory for memory in loose if memory.source <= window_start]
    fresh = [memory for memory in loose if memory.source > window_start]
    return (*found.get(PINNED, ()), *[*faded, *fresh[:1]][:RECALLED])


def from_leaving_lines(messages: Sequence[Message], stage: Stage, first_id: int) -> list[Memory]:
    """Memories of the lines that matter and have none yet."""
    worthy = [m for m in messages if FADING_THRESHOLD <= m.worth < MEMORY_THRESHOLD and m.witnesses]
    best = sorted(worthy, key=lambda m: (m.speaker != USER, -m.worth))[:KEPT_A_STEP]
    return [
        Memory(
            id=memory_id,
            text=quote(message.name, message.text, stage.language),
            witnesses=message.witnesses,
            participants=_took_part(message, messages),
            value=message.worth,
            cause=say("review.left_prompt"),
            source=message.number,
        )
        for memory_id, message in enumerate(sorted(best, key=lambda m: m.number), start=first_id)
    ]


def _took_part(message: Message, around: Sequence[Message]) -> tuple[str, ...]:
    answered = [
        m.speaker for m in around if m.turn == message.turn and m.listener == message.speaker
    ]
    involved = {message.speaker, message.listener, *answered}
    return tuple(who for who in message.witnesses if who in involved)
