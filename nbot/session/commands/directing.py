"""Commands that make the cast speak, come and go."""

from __future__ import annotations

import asyncio
import re
from typing import TYPE_CHECKING

from nbot import limits
from nbot.errors import refuse, unknown
from nbot.files import path_from
from nbot.names import NARRATOR
from nbot.phrases import say
from nbot.review.pipeline import ReviewPipeline
from nbot.session import lines, window
from nbot.session.beginning import late_opening
from nbot.session.commands.table import Arguments, Command, cast
from nbot.session.events import Events, Failure, Progress, Saved
from nbot.session.planning import line_to_answer, public
from nbot.session.turn import Turn
from nbot.story.staging import changes_for, scene_of
from nbot.story.state import StoryState

if TYPE_CHECKING:
    from nbot.session.session import Session

TURNS_BETWEEN_PAUSES = 20


async def go(session: Session, arguments: Arguments) -> Events:
    total = arguments.count(1, limits.GO_TURNS) if arguments else 1
    arguments.end()
    for done in range(total):
        yield Progress(done, total)
        turn, failed = Turn(session), False
        async for event in turn.play():
            failed |= isinstance(event, Failure)
            yield event
        # With the server down or nobody to speak, the next turn would be no better.
        if session.stopped or (not turn.spoken and (failed or not session.state.able)):
            return
        if done % TURNS_BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)  # Lets Ctrl+C in, when nothing else ever waits.


def next_speaker(session: Session, arguments: Arguments) -> Events:
    return Turn(session).play(force=[_present(arguments.who(last=True), session.state)])


def whisper(session: Session, arguments: Arguments) -> Events:
    who = _present(arguments.who(), session.state)
    return Turn(session).play(arguments.text(), whisper_to=who)


async def speak_as(session: Session, arguments: Arguments) -> Events:
    who = _present(arguments.who(), session.state)
    text = arguments.text()
    async for opening in late_opening(session.story, session.now()):
        yield opening
    yield await _write_line(session, who, text)


async def narrate(session: Session, arguments: Arguments) -> Events:
    if arguments:
        yield await _write_line(session, NARRATOR, arguments.text())
        return
    async for event in Turn(session).narrate("manual"):
        yield event


async def _write_line(session: Session, speaker: str, text: str) -> Saved:
    story, state, now = session.story, session.state, session.now()
    message = lines.hand_written(state, speaker, text, now)
    effects = lines.Effects([], [])
    if speaker != NARRATOR:
        heard = [line for line in public(story.recent()) if speaker in line.witnesses]
        addressed = [w for w in state.everyone.addressed(text) if w != speaker]
        message.listener = next(
            iter(addressed), lines.listener_of(line_to_answer(heard), speaker, state)
        )
        exchange = lines.exchange_of(story, message, None)
        exchange.real_time_context = {}  # The gap counts at the next turn, and only once.
        effects = lines.effects_of(story, exchange, ReviewPipeline().review(exchange))
    window.move_on(story, session.runtime.stage(now), effects)
    changes, memories = effects
    return Saved(
        await story.record("message", now, message=message, changes=changes, memories=memories)
    )


async def fix_reply(session: Session, arguments: Arguments) -> Events:
    who = arguments.who(NARRATOR)
    waiting = [*session.state.listed(f"scripted/{who}"), arguments.text()]
    note = say("note.scripted", name=session.state.name_of(who))
    yield await session.put(note, f"scripted/{who}", waiting)


async def queue(session: Session, arguments: Arguments) -> Events:
    order = []
    while arguments:
        order.append(_present(arguments.who(), session.state))
    order = list(dict.fromkeys(order))
    names = list(map(session.state.name_of, order))
    yield await session.put(
        say("note.queued" if order else "note.unqueued", names=names), "queue", order
    )


async def skip(session: Session, arguments: Arguments) -> Events:
    state, who = session.state, arguments.who(last=True)
    changes = [
        state.change("skip", list(dict.fromkeys([*state.listed("skip"), who]))),
        state.change("queue", [each for each in state.listed("queue") if each != who] or None),
    ]
    yield await session.record(say("note.skipped", name=state.name_of(who)), changes)


async def leave(session: Session, arguments: Arguments) -> Events:
    yield await _toggle(session, arguments.who(last=True), "away", "story.leaves", on=True)


async def mute(session: Session, arguments: Arguments) -> Events:
    yield await _toggle(session, arguments.who(last=True), "muted", "note.muted", on=True)


async def unmute(session: Session, arguments: Arguments) -> Events:
    yield await _toggle(session, arguments.who(last=True), "muted", "note.unmuted", on=False)


async def _toggle(session: Session, who: str, key: str, note: str, *, on: bool) -> Saved:
    state, name = session.state, session.state.name_of(who)
    if (who in state.listed(key)) == on:
        raise refuse(f"entry.already_{key}" if on else f"entry.not_{key}", name=name)
    listed = [each for each in state.cast if (on if each == who else each in state.listed(key))]
    return await session.put(say(note, name=name), key, listed)


async def join(session: Session, arguments: Arguments) -> Events:
    typed = arguments.phrase()
    if who := session.state.roster.find(typed.lstrip("@")):
        yield await _toggle(session, who, "away", "story.joins", on=False)
    else:
        before = set(session.state.cast)
        yield await _add_file(session, typed)
        who = next((each for each in session.state.cast if each not in before), "")
    if who and session.state.config.auto_narrate:
        async for event in Turn(session).narrate("character_join", who):
            yield event


async def _add_file(session: Session, typed: str) -> Saved:
    from nbot.formats.assembly import with_files

    state = session.state
    if not re.search(r"[./\\]", typed):
        raise unknown("noun.character_or_card", typed, state.cast)
    scene = with_files(scene_of(state), [path_from(typed, session.folder)])
    joins = len(scene.cast) > len(state.cast)
    note = say("story.joins", name=scene.cast[-1].name) if joins else say("note.set_up")
    return await session.record(note, changes_for(scene, state, note))


def _present(who: str, state: StoryState) -> str:
    if who not in state.present:
        raise refuse("turn.away", name=state.name_of(who), id=who)
    return who


COMMANDS = [
    Command("go", go),
    Command("next", next_speaker, (cast,)),
    Command("as", speak_as, (cast,)),
    Command("reply", fix_reply, (cast,)),
    Command("narrate", narrate),
    Command("whisper", whisper, (cast,)),
    Command("leave", leave, (lambda state: state.present,)),
    Command("join", join, (lambda state: state.listed("away"),)),
    Command("mute", mute, (cast,)),
    Command("unmute", unmute, (lambda state: state.listed("muted"),)),
    Command("queue", queue, (cast, cast, cast, cast)),
    Command("skip", skip, (cast,)),
]
