"""Who would speak: the story, put the way the strategies take it."""

from collections.abc import Sequence
from typing import NamedTuple

from nbot.chance import dice
from nbot.group import natural, strategies
from nbot.group.floor import Floor
from nbot.names import USER
from nbot.phrases import Phrase, say
from nbot.story.nodes import Message
from nbot.story.state import StoryState
from nbot.story.story import Story
from nbot.world.situation import Candidate, Choice, Line, Situation, Spoken, Why


class Prospect(NamedTuple):
    """One character's outlook for the next turn."""

    speaker: str
    rule: str
    confidence: float
    reasons: Sequence[Phrase]
    queued: bool = False


def public(messages: Sequence[Message]) -> list[Message]:
    return [message for message in messages if message.witnesses and not message.private]


def line_to_answer(messages: Sequence[Message]) -> Message | None:
    """The last line, passing over narration that only filled a pause."""
    return next((m for m in reversed(messages) if m.role != "narrator" or not m.why), None)


def floor_of(story: Story, candidates: Sequence[str], purpose: object, draft: str = "") -> Floor:
    state = story.state
    heard = public(story.recent())
    lines: list[Spoken] = [message for message in heard if message.role != "narrator"]
    last = line_to_answer(heard)
    writer, text = (last.speaker, last.text) if last else ("", "")
    if draft:
        writer, text = USER, draft
        lines.append(Line(writer, text))
    last_speaker = next((line.speaker for line in reversed(lines) if line.speaker != USER), "")
    situation = Situation(text, candidates, state.roster, lines, last_speaker, state.plot_node)
    rng = dice(state.number("seed"), story.head.turn, purpose)
    return Floor(state.group, situation, writer, state.feeling, state.talkativeness, rng)


def forced(speakers: Sequence[str], reason: str = "why.forced") -> list[Choice]:
    return [Choice(who, Why("forced", 1.0, say(reason))) for who in speakers]


def with_absentees(choice: Choice, state: StoryState, queued: Sequence[str] = ()) -> Why:
    """The explanation, completed with those whom the strategy never saw."""
    why = choice.why
    if len(why.others) + 1 == len(state.cast):
        return why
    explained = {choice.speaker, *(other.speaker_id for other in why.others)}
    rest = (
        Candidate(who, 0.0, (say(_left_out(who, state, queued)),))
        for who in state.cast
        if who not in explained
    )
    return why._replace(others=(*why.others, *rest))


def _left_out(who: str, state: StoryState, queued: Sequence[str]) -> str:
    if who in queued:
        return "why.also_this_turn"
    return next(
        (f"why.{k}" for k in ("away", "muted", "skipped") if who in state.listed(k)),
        "why.not_called",
    )


def outlook(story: Story, draft: str) -> list[Prospect]:
    """Who would answer `draft`, or carry on if it is empty. Draws are shown as their odds."""
    state = story.state
    strategy = state.config.speaker_strategy
    candidates = [who for who in state.able if who not in state.listed("skip")]
    floor = floor_of(story, candidates, "preview", draft)
    queue = forced([who for who in state.listed("queue") if who in state.present])
    odds: list[Candidate] = []
    if not queue and strategy == "natural":
        queue = natural.certain(floor)
        odds = [] if queue else natural.odds(floor)
    elif not queue and strategy == "random":
        odds = strategies.rank(floor)
    else:
        queue = queue or strategies.plan(floor)
    found = {who: Prospect(who, why.rule, why.confidence, [why.detail], True) for who, why in queue}
    for who, probability, phrases in [*odds, *(queue[0].why.others if queue else ())]:
        found.setdefault(who, Prospect(who, strategy, probability, phrases))
    for who in state.cast:
        reason = "why.skipped" if who in state.listed("skip") else _left_out(who, state, ())
        found.setdefault(who, Prospect(who, strategy, 0.0, [say(reason)]))
    return list(found.values())
