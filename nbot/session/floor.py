"""The story, put the way that the scheduler takes it."""

from collections.abc import Sequence

from nbot.drama.choosing import reasons_to_speak
from nbot.group.floor import Floor
from nbot.language.names import USER
from nbot.language.phrases import say
from nbot.story import slots
from nbot.story.nodes import Message
from nbot.story.state import StoryState
from nbot.story.story import Story
from nbot.world.chance import dice
from nbot.world.situation import Choice, Line, Situation, Spoken, Why


def public(messages: Sequence[Message]) -> list[Message]:
    return [message for message in messages if message.witnesses and not message.private]


def line_to_answer(messages: Sequence[Message]) -> Message | None:
    """The last line, passing over narration that only filled a pause."""
    return next((m for m in reversed(messages) if m.role != "narrator" or not m.why), None)


def floor_of(
    story: Story,
    candidates: Sequence[str],
    purpose: object,
    *,
    draft: str = "",
    reworded: Message | None = None,
) -> Floor:
    """`draft` is a line that the user has yet to send. `reworded` stands in for its message."""
    state = story.state
    heard = public(story.recent())
    if reworded:
        heard = [reworded if message.node == reworded.node else message for message in heard]
    lines: list[Spoken] = [message for message in heard if message.role != "narrator"]
    last = line_to_answer(heard)
    writer, text = (last.speaker, last.text) if last else ("", "")
    if draft:
        writer, text = USER, draft
        lines.append(Line(writer, text))
    last_speaker = next((line.speaker for line in reversed(lines) if line.speaker != USER), "")
    situation = Situation(text, candidates, state.roster, lines, last_speaker, state.plot_node)
    rng = dice(state[slots.SEED], story.head.turn, purpose)
    pulls = reasons_to_speak(state, candidates, last, text if writer == USER else "")
    return Floor(state.group, situation, writer, state.feeling, state.talkativeness, rng, pulls)


def forced(speakers: Sequence[str], reason: str = "why.forced") -> list[Choice]:
    return [Choice(who, Why("forced", 1.0, say(reason))) for who in speakers]


def why_left_out(who: str, state: StoryState, skipped: Sequence[str] = ()) -> str:
    """The key of the phrase that says why someone was no candidate."""
    reasons = {
        "why.away": state[slots.AWAY],
        "why.muted": state[slots.MUTED],
        "why.skipped": skipped,
    }
    return next((key for key, listed in reasons.items() if who in listed), "why.not_called")
