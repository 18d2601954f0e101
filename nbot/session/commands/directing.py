"""Commands that make the cast speak, come and go."""

import asyncio
import re

from nbot.inputs import limits
from nbot.inputs.files import path_from
from nbot.language.errors import refuse, unknown
from nbot.language.names import NARRATOR, USER
from nbot.language.phrases import say
from nbot.language.text import fold
from nbot.session import lines, window
from nbot.session.commands.table import Command, cast, people
from nbot.session.controls import Controls
from nbot.session.events import Events, Failure, Notice, Progress, Saved
from nbot.session.floor import line_to_answer, public
from nbot.session.new_story import late_opening
from nbot.story import pinned_replies, slots
from nbot.story.arguments import Arguments
from nbot.story.slots import Slot
from nbot.story.staging import changes_for, scene_of
from nbot.story.state import StoryState
from nbot.world.situation import Occasion

TURNS_BETWEEN_PAUSES = 20


async def go(controls: Controls, arguments: Arguments) -> Events:
    checker, until, total = controls.briefing.checker, "", 1
    if re.match(r"until\b", fold(arguments.remaining)):
        arguments.word()
        until, total = arguments.text(), limits.TURNS_UNTIL
    elif arguments:
        total = arguments.count(1, limits.GO_TURNS)
    arguments.end()
    for done in range(total):
        if await checker.holds(until):
            return
        yield Progress(done, total)
        turn, failed = controls.new_turn(), False
        async for event in turn.play():
            failed |= isinstance(event, Failure)
            yield event
        # With the server down or nobody to speak, the next turn would be no better.
        if controls.stopped or (not turn.lineup.spoken and (failed or not controls.state.able)):
            return
        if done % TURNS_BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)  # Lets Ctrl+C in, when nothing else ever waits.
    if until and not await checker.holds(until):
        yield Notice(say("drama.never_held", turns=total, condition=until[:200]))


def next_speaker(controls: Controls, arguments: Arguments) -> Events:
    return controls.new_turn().play(force=[_present(arguments.who(last=True), controls.state)])


def whisper(controls: Controls, arguments: Arguments) -> Events:
    who = _present(arguments.who(), controls.state)
    return controls.new_turn().play(arguments.text(), whisper_to=who)


async def speak_as(controls: Controls, arguments: Arguments) -> Events:
    who = _present(arguments.who(), controls.state)
    text = arguments.text()
    async for opening in late_opening(controls.story, controls.clock.now()):
        yield opening
    yield await _write_line(controls, who, text)


async def aside(controls: Controls, arguments: Arguments) -> Events:
    state = controls.state
    who, listener = _present(arguments.who(), state), arguments.who(USER)
    if who == listener:
        raise refuse("entry.same_person")
    listener, text = listener if listener == USER else _present(listener, state), arguments.text()
    async for opening in late_opening(controls.story, controls.clock.now()):
        yield opening
    yield await _write_line(controls, who, text, listener)


async def narrate(controls: Controls, arguments: Arguments) -> Events:
    if arguments:
        yield await _write_line(controls, NARRATOR, arguments.text())
        return
    async for event in controls.new_turn().replies.narration(Occasion.MANUAL):
        yield event


async def _write_line(controls: Controls, speaker: str, text: str, only_to: str = "") -> Saved:
    story, state, now = controls.story, controls.state, controls.clock.now()
    message = lines.hand_written(state, speaker, text, now, only_to)
    effects = lines.Effects([], [])
    if speaker != NARRATOR:
        heard = [line for line in public(story.recent()) if speaker in line.witnesses]
        addressed = [w for w in state.everyone.addressed(text) if w != speaker]
        last = lines.listener_of(line_to_answer(heard), speaker, state)
        message.listener = only_to or next(iter(addressed), last)
        exchange = lines.exchange_of(story, message, None)
        exchange.real_time_context = {}  # The gap counts at the next turn, and only once.
        effects = lines.effects_of(story, message, exchange)
    changes, memories = effects
    changes += window.move_on(story, controls.briefing.runtime.stage(now))
    return Saved(
        await story.record("message", now, message=message, changes=changes, memories=memories)
    )


async def pin_reply(controls: Controls, arguments: Arguments) -> Events:
    who = arguments.who(NARRATOR)
    note = say("note.scripted", name=controls.state.name_of(who))
    yield await controls.record(note, pinned_replies.add(controls.state, who, arguments.text()))


async def queue(controls: Controls, arguments: Arguments) -> Events:
    order = []
    while arguments:
        order.append(_present(arguments.who(), controls.state))
    order = list(dict.fromkeys(order))
    names = list(map(controls.state.name_of, order))
    yield await controls.put(
        say("note.queued" if order else "note.unqueued", names=names),
        slots.QUEUED_NEXT_TURN,
        tuple(order),
    )


async def skip(controls: Controls, arguments: Arguments) -> Events:
    state, who = controls.state, arguments.who(last=True)
    changes = [
        state.change(
            slots.SKIPPED_NEXT_TURN, tuple(dict.fromkeys([*state[slots.SKIPPED_NEXT_TURN], who]))
        ),
        state.change(
            slots.QUEUED_NEXT_TURN,
            tuple(each for each in state[slots.QUEUED_NEXT_TURN] if each != who),
        ),
    ]
    yield await controls.record(say("note.skipped", name=state.name_of(who)), changes)


async def leave(controls: Controls, arguments: Arguments) -> Events:
    yield await _toggle(controls, arguments.who(last=True), slots.AWAY, "story.leaves", on=True)


async def mute(controls: Controls, arguments: Arguments) -> Events:
    yield await _toggle(controls, arguments.who(last=True), slots.MUTED, "note.muted", on=True)


async def unmute(controls: Controls, arguments: Arguments) -> Events:
    yield await _toggle(controls, arguments.who(last=True), slots.MUTED, "note.unmuted", on=False)


async def _toggle(
    controls: Controls, who: str, slot: Slot[tuple[str, ...]], note: str, *, on: bool
) -> Saved:
    state, name = controls.state, controls.state.name_of(who)
    if (who in state[slot]) == on:
        raise refuse(f"entry.already_{slot.key}" if on else f"entry.not_{slot.key}", name=name)
    listed = [each for each in state.cast if (on if each == who else each in state[slot])]
    return await controls.put(say(note, name=name), slot, tuple(listed))


async def join(controls: Controls, arguments: Arguments) -> Events:
    typed = arguments.phrase()
    if who := controls.state.roster.find(typed.lstrip("@")):
        yield await _toggle(controls, who, slots.AWAY, "story.joins", on=False)
    else:
        before = set(controls.state.cast)
        yield await _add_file(controls, typed)
        who = next((each for each in controls.state.cast if each not in before), "")
    if who and controls.state.config.auto_narrate:
        async for event in controls.new_turn().replies.narration(Occasion.CHARACTER_JOIN, who):
            yield event


async def _add_file(controls: Controls, typed: str) -> Saved:
    from nbot.formats import library
    from nbot.formats.assembly import with_files

    state = controls.state
    path = library.path_of(typed, "card", "lorebook")
    if not path and not re.search(r"[./\\]", typed):
        raise unknown("noun.character_or_card", typed, state.cast)
    scene = with_files(scene_of(state), [path or path_from(typed, controls.folder)])
    joins = len(scene.cast) > len(state.cast)
    note = say("story.joins", name=scene.cast[-1].name) if joins else say("note.set_up")
    return await controls.record(note, changes_for(scene, state, note))


def _present(who: str, state: StoryState) -> str:
    if who not in state.present:
        raise refuse("turn.away", name=state.name_of(who), id=who)
    return who


COMMANDS = [
    Command("go", go),
    Command("next", next_speaker, (cast,)),
    Command("as", speak_as, (cast,)),
    Command("aside", aside, (cast, people)),
    Command("reply", pin_reply, (cast,)),
    Command("narrate", narrate),
    Command("whisper", whisper, (cast,)),
    Command("leave", leave, (lambda state: state.present,)),
    Command("join", join, (lambda state: state[slots.AWAY],)),
    Command("mute", mute, (cast,)),
    Command("unmute", unmute, (lambda state: state[slots.MUTED],)),
    Command("queue", queue, (cast, cast, cast, cast)),
    Command("skip", skip, (cast,)),
]
