"""Getting one reply out of a voice, which for a model may take more than one attempt."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from functools import partial

from nbot.inputs import limits
from nbot.language.names import USER
from nbot.models.model import Chunk
from nbot.prompt.builder import check_budget
from nbot.prompt.request import ReplyRequest
from nbot.responders.lookup import Voice
from nbot.review.copies import Copies
from nbot.review.thinking import ThinkingFilter, lacks_opening
from nbot.review.voice import speaks_of_themself
from nbot.session.draft import Draft
from nbot.session.events import Events
from nbot.story.config import DEFAULT_MAX_CHARS
from nbot.story.nodes import Message
from nbot.world.chance import derive_seed

ATTEMPTS = 3
ATTEMPTS_AT_A_MOVE = 2
LINES_NOT_TO_COPY = 200
LINES_WITH_FRESH_GESTURES = 12
REPLIES_THAT_SHOW_A_HABIT = 3
CHARS_A_TOKEN = 6
"""On the high side."""


def longest_reply(max_chars: int, voice: Voice) -> int:
    """A `max_tokens` that the user set lifts the default cap on characters."""
    if max_chars != DEFAULT_MAX_CHARS or not voice.profile.max_tokens:
        return max_chars
    return max(max_chars, min(limits.MESSAGE_CHARS, voice.profile.max_tokens * CHARS_A_TOKEN))


async def write_pinned(draft: Draft, text: str) -> Events:
    async def chunks() -> AsyncIterator[str]:
        yield text

    async for event in draft.follow(chunks):
        yield event
    draft.finish()


async def write(
    draft: Draft, voice: Voice, request: ReplyRequest, carries_its_move: Callable[[str], bool]
) -> Events:
    """If a reply twice fails to do what it was directed to, the stub gives the author's words."""
    for _ in range(ATTEMPTS_AT_A_MOVE):
        async for event in _write_well(draft, voice, request):
            yield event
        if not draft.is_whole or not draft.result.text or carries_its_move(draft.result.text):
            return
        request = replace(request, seed=derive_seed(request.seed, "again"))
    from nbot.responders.stub.dialogue import speak

    draft.corrector.copies = None
    draft.begin(ThinkingFilter())
    async for event in write_pinned(draft, speak(request)):
        yield event


async def _write_well(draft: Draft, voice: Voice, request: ReplyRequest) -> Events:
    """A model is asked again if it only copied or only thought, or wrote as someone else."""
    is_model = voice.with_model is not None
    if is_model:
        direction = request.context.direction
        # The author's words may well have been said before, and are to be said again.
        draft.corrector.copies = _copies_for(request, direction.words if direction else "")
        draft.corrector.answered = (USER, request.answering.speaker if request.answering else USER)
        if _showed_the_habit(request.history):  # Before the story was last opened, too.
            voice.note_thinking(without_opening=True)
    for attempt in range(1, ATTEMPTS + 1):
        is_last, had_room = attempt == ATTEMPTS or not is_model, voice.sizing.thinks
        draft.begin(ThinkingFilter(starts_thinking=voice.omits_think_opening), may_copy=is_last)
        async for event in draft.follow(partial(_chunks, voice, request)):
            yield event
        draft.finish()
        if draft.thinking.has_thought:
            voice.note_thinking(without_opening=draft.thinking.lacked_opening)
        needs_room = draft.ran_out_of_tokens and draft.thinking.has_thought and not had_room
        wrong_speaker = (bool(draft.result.findings) and not draft.result.text) or (
            not is_last
            and speaks_of_themself(draft.result.text, request.speaker, request.stage.everyone)
        )
        is_failed = (
            draft.result.copied or wrong_speaker or (needs_room and not voice.profile.max_tokens)
        )
        if is_last or not draft.is_whole or not is_failed:
            return
        request = replace(request, seed=derive_seed(request.seed, attempt))
        if draft.result.copied and attempt > 1:  # A hint costs reading, so a new seed goes first.
            request.context = replace(request.context, hints=("repetition",))


def _chunks(voice: Voice, request: ReplyRequest) -> AsyncIterator[Chunk]:
    if not voice.with_model:  # A model's prompt is measured by the model's own count.
        check_budget(request)
    return voice.responder.reply(request)


def _copies_for(request: ReplyRequest, allowed: str) -> Copies:
    cast = request.stage.cast.values()
    earlier = [line.text for line in request.history[-LINES_NOT_TO_COPY:]]
    return Copies(
        [*earlier, *request.own_lines, *(member.examples for member in cast)],
        [line for member in cast for line in member.lines],
        earlier[-LINES_WITH_FRESH_GESTURES:],
        allowed,
    )


def _showed_the_habit(history: Sequence[Message]) -> bool:
    replies = [line for line in history if line.why][-REPLIES_THAT_SHOW_A_HABIT:]
    return any(lacks_opening(line.raw) for line in replies)
