"""`/expect`: checks on the last turn and the state, for scene tests."""

import operator
import re
from collections.abc import Awaitable, Callable

from nbot.language.names import NARRATOR, USER
from nbot.language.phrases import Phrase, say
from nbot.language.text import fold, one_line
from nbot.memory.memories import listed
from nbot.prompt.builder import build_prompt
from nbot.review.time_context import LEVELS
from nbot.session.commands.adjusting import pair_and_dimension
from nbot.session.commands.table import Arguments, Command, people
from nbot.session.controls import Controls
from nbot.session.events import Events, Failure
from nbot.story.nodes import Message

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
    "=": operator.eq,
    "!=": operator.ne,
}


async def _last_turn(controls: Controls) -> list[Message]:
    turn = controls.story.head.turn
    latest = await controls.story.store.latest(4 * len(controls.state.cast) + 50)
    return [message for message in latest if message.turn == turn]


def _who_spoke(messages: list[Message]) -> Phrase:
    speakers = list(dict.fromkeys(m.speaker for m in messages if m.speaker != USER))
    return say("expect.spoke", names=speakers or say("general.nobody"))


async def _speaker(controls: Controls, arguments: Arguments) -> Phrase | None:
    who, turn = arguments.who(NARRATOR, USER, last=True), await _last_turn(controls)
    return None if any(message.speaker == who for message in turn) else _who_spoke(turn)


async def _silent(controls: Controls, arguments: Arguments) -> Phrase | None:
    who, turn = arguments.who(NARRATOR, USER, last=True), await _last_turn(controls)
    return _who_spoke(turn) if any(message.speaker == who for message in turn) else None


async def _says(controls: Controls, arguments: Arguments) -> Phrase | None:
    who, wanted, turn = (
        arguments.who(NARRATOR, USER),
        arguments.phrase(),
        await _last_turn(controls),
    )
    if not (said := [message.text for message in turn if message.speaker == who]):
        return _who_spoke(turn)
    if any(fold(wanted) in fold(text) for text in said):
        return None
    return say("expect.said", name=who, text=one_line(" / ".join(said), 300))


async def _unaware(controls: Controls, arguments: Arguments) -> Phrase | None:
    """Not in anything they ever heard or remember, nor in their next prompt."""
    who, secret = arguments.who(), fold(arguments.phrase())
    store, shared = controls.story.store, controls.state.config.shared_memory
    for node in await store.search(secret, controls.story.head.number):
        if node.message and who in node.message.witnesses:
            return say("expect.heard", name=who, speaker=node.message.name, turn=node.turn)
    for memory in await listed(controls.story):
        if who in memory.known_to(shared) and secret in fold(memory.text):
            return say("expect.remembers", name=who, text=memory.text)
    sent = build_prompt(await controls.next_request(who)).messages
    in_prompt = any(secret in fold(message["content"]) for message in sent)
    return say("expect.in_prompt", name=who) if in_prompt else None


async def _relation(controls: Controls, arguments: Arguments) -> Phrase | None:
    return _compared(controls.state.relation(*pair_and_dimension(arguments)), arguments)


async def _feeling(controls: Controls, arguments: Arguments) -> Phrase | None:
    return _compared(controls.state.feeling(*pair_and_dimension(arguments)), arguments)


def _compared(level: float, arguments: Arguments) -> Phrase | None:
    arguments.remaining = re.sub(r"^[<>=!]+", r"\g<0> ", arguments.remaining)
    compare = _COMPARISONS[arguments.choice("noun.comparison", _COMPARISONS)]
    bound, _ = arguments.number()
    arguments.end()
    return None if compare(level, bound) else say("expect.level", level=level)


async def _gap(controls: Controls, arguments: Arguments) -> Phrase | None:
    """The level of the last turn's first reply, or else of its first line."""
    wanted, turn = arguments.choice("noun.level", LEVELS), await _last_turn(controls)
    arguments.end()
    if not (lines := [m for m in turn if m.role == "character" and m.why] or turn):
        return _who_spoke(turn)
    actual = lines[0].continuity_level
    return None if actual == wanted else say("expect.gap", level=actual)


_CHECKS: dict[str, Callable[[Controls, Arguments], Awaitable[Phrase | None]]] = {
    "speaker": _speaker,
    "silent": _silent,
    "says": _says,
    "unaware": _unaware,
    "relation": _relation,
    "feeling": _feeling,
    "gap": _gap,
}


async def _expect(controls: Controls, arguments: Arguments) -> Events:
    expected = one_line(arguments.remaining, 200)
    if actual := await _CHECKS[arguments.choice("noun.expectation", _CHECKS)](controls, arguments):
        yield Failure(say("expect.failed", expected=expected, actual=actual))


EXPECT = Command("expect", _expect, (tuple(_CHECKS), people))
