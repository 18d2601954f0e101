"""What a responder is told. Everything passes through one test: did the speaker witness it?"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from nbot.chance import derive_seed
from nbot.character import memories
from nbot.character.request import ReplyRequest
from nbot.names import NARRATOR
from nbot.session.planning import line_to_answer, public
from nbot.story.nodes import Memory, Message
from nbot.world.situation import Choice

if TYPE_CHECKING:
    from nbot.session.session import Session


class Cue(NamedTuple):
    """Someone's call to speak."""

    choice: Choice
    time: int
    answering: Message | None = None
    private: bool = False
    blind: bool = False
    """They do not hear the other replies of this turn."""
    trigger: str = ""
    arrival: str = ""
    slot: int | None = None
    attempt: int = 0


async def request_for(session: Session, cue: Cue, *, in_turn: bool = True) -> ReplyRequest:
    story, state, speaker = session.story, session.state, cue.choice.speaker
    window, turn = story.window(), story.head.turn
    recalled: tuple[Memory, ...] = ()
    if speaker == NARRATOR:
        # Everyone present hears the narrator, so it may know only what all of them know.
        present = set(state.present)
        heard = [message for message in public(window) if present.issubset(message.witnesses)]
    else:
        heard = [message for message in window if speaker in message.witnesses]
        if cue.blind:
            heard = [m for m in heard if m.turn < turn or m.role != "character"]
        terms = memories.cue_terms(speaker, heard)
        found = await story.store.recall(speaker, state.config.shared_memory, terms)
        recalled = memories.rank(found, state.number("window"))
    witnessed = cue.answering and speaker in cue.answering.witnesses
    attendance = state.previous_attendance if in_turn else state.attendance
    place = sum(message.speaker == speaker for message in story.this_turn())
    can_call = state.config.allow_character_cross_talk and not cue.private
    return ReplyRequest(
        speaker=speaker,
        name=state.name_of(speaker),
        stage=session.runtime.stage(cue.time),
        history=heard,
        context=session.runtime.before_turn(
            speaker, cue.time, attendance.last_present(speaker), heard, recalled
        ),
        present=state.present,
        callable=tuple(
            who for who in state.able if who != speaker and state.talkativeness[who] and can_call
        ),
        answering=cue.answering if witnessed else line_to_answer(heard),
        own_lines=await story.own_lines(speaker),
        private=cue.private,
        trigger=cue.trigger,
        arrival=cue.arrival,
        seed=derive_seed(state.number("seed"), turn, speaker, place, cue.attempt),
        older_messages=story.head.number - len(window),
    )
