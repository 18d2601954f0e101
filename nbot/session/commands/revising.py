"""Commands that change one message. Each adds an edit, so what came after the message stays."""

from collections.abc import Sequence
from dataclasses import replace

from nbot.drama import knowledge
from nbot.inputs import limits
from nbot.language.errors import refuse
from nbot.language.phrases import say
from nbot.language.text import is_unspaced
from nbot.review.self_correction import SelfCorrection
from nbot.session import attempts
from nbot.session.briefing import Call
from nbot.session.commands.table import Command
from nbot.session.controls import Controls
from nbot.session.draft import Draft
from nbot.session.events import Events, Failure, Moved, Notice, Speaking
from nbot.session.floor import forced
from nbot.story.arguments import Arguments
from nbot.story.nodes import Change, Message


async def _revise(
    controls: Controls,
    line: Message,
    text: str,
    heard_by: tuple[str, ...],
    changes: Sequence[Change] = (),
) -> Moved:
    if len(text) > limits.MESSAGE_CHARS:
        raise refuse("entry.too_long", limit=limits.MESSAGE_CHARS)
    saved = (await controls.story.store.node(line.node)).unedited or line
    await controls.story.record(
        "edit",
        controls.clock.now(),
        target=line.node,
        entry=text,
        heard_by=None if heard_by == saved.witnesses else heard_by,
        changes=changes,
    )
    return Moved()


async def reword(controls: Controls, line: Message, text: str) -> Events:
    yield await _revise(controls, line, text, line.witnesses)


async def _chosen(controls: Controls, arguments: Arguments) -> Message:
    """The message with that number, or else the last."""
    story = controls.story
    if not (last := story.last_message()):
        raise refuse("entry.no_messages")
    number = arguments.count(1, story.head.number) if arguments else last.number
    arguments.end()
    if not (found := await story.store.numbered([number])):
        raise refuse("entry.deleted_already", number=number)
    return found[0]


def edit(controls: Controls, arguments: Arguments) -> Events:
    if not (last := controls.story.last_message()):
        raise refuse("entry.no_messages")
    return reword(controls, last, arguments.text())


async def hide(controls: Controls, arguments: Arguments) -> Events:
    line = await _chosen(controls, arguments)
    if not line.witnesses:
        raise refuse("entry.hidden_already", number=line.number)
    yield await _revise(controls, line, line.text, ())


async def unhide(controls: Controls, arguments: Arguments) -> Events:
    hidden = [each for each in controls.story.recent() if not each.witnesses]
    line = hidden[-1] if hidden and not arguments else await _chosen(controls, arguments)
    if line.witnesses:
        raise refuse("entry.not_hidden", number=line.number)
    saved = (await controls.story.store.node(line.node)).unedited or line
    # One that was imported as hidden has never had any witnesses.
    yield await _revise(controls, line, line.text, saved.witnesses or controls.state.present)


async def delete(controls: Controls, arguments: Arguments) -> Events:
    line = await _chosen(controls, arguments)
    yield await _revise(controls, line, "", line.witnesses)
    yield Notice(say("entry.deleted", number=line.number))


async def delete_newest(controls: Controls, arguments: Arguments) -> Events:
    """SillyTavern's `/del`, whose number is a count."""
    count = arguments.count(1, limits.DELETED_AT_ONCE) if arguments else 1
    arguments.end()
    if not (lines := await controls.story.store.latest(count)):
        raise refuse("entry.no_messages")
    for line in reversed(lines):
        await _revise(controls, line, "", line.witnesses)
    yield Moved()


async def lengthen(controls: Controls, arguments: Arguments) -> Events:
    arguments.end()
    state = controls.state
    spoken = (each for each in reversed(controls.story.recent()) if each.role == "character")
    if not (line := next(spoken, None)) or not line.witnesses:
        raise refuse("entry.nothing_to_continue")
    if line.speaker not in state.present:
        raise refuse("turn.away", name=line.name, id=line.speaker)
    # What they add is fit for those who are listening now, and is heard by the line's witnesses.
    if line.is_aside or (not line.private and set(line.witnesses) != set(state.present)):
        raise refuse("entry.other_hearers")
    voice, (choice,) = controls.voices.of(line.speaker, state.roster), forced([line.speaker])
    controls.writer.cancel_jobs()
    call = Call(choice, controls.clock.now(), line, line.private, makes_a_move=False)
    call = call._replace(attempt=len(line.text))
    request = await controls.briefing.request_for(call, voice.sizing, for_stub=voice.is_stub)
    request = replace(request, continues=line.text)
    longest = attempts.longest_reply(state.config.max_chars_per_turn, voice)
    controls.draft = draft = Draft(SelfCorrection(line.speaker, state.everyone, longest))
    yield Speaking(choice, line.name)
    async for event in attempts.write(draft, voice, request, lambda _: True):
        yield event
    if more := draft.result.text:
        whole = replace(line, text=_joined(line.text, more), is_stock=voice.is_stub, move=None)
        told = knowledge.told_in(state, whole, None)
        changes = knowledge.changes_by(state, whole, told, controls.story.head.turn)
        yield await _revise(controls, line, whole.text, line.witnesses, changes)
    elif not draft.stopped:
        yield Failure(say("turn.failed", name=line.name, problem=draft.fault or draft.why_empty()))


def _joined(text: str, more: str) -> str:
    for opening, closing in ('""', "「」"):
        if text.endswith(closing) and more.startswith(opening):
            text, more = text[:-1], more[1:]
            break
    return text + more if is_unspaced(more.lstrip("*「")) else f"{text} {more}"


COMMANDS = [
    Command("continue", lengthen),
    Command("edit", edit),
    Command("hide", hide),
    Command("unhide", unhide),
    Command("delete", delete),
]
