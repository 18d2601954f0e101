"""A model's review of an exchange, made while the user reads, to correct what the rules found."""

from collections.abc import Sequence
from typing import NamedTuple

from nbot.language.errors import NbotError
from nbot.language.phrases import say
from nbot.models.model import Model
from nbot.review.pipeline import Delta, Exchange, Judgement, ReviewPipeline
from nbot.session import lines
from nbot.story.nodes import Message
from nbot.story.story import Story

MOST_WAITING = 6


class Waiting(NamedTuple):
    message: Message
    exchange: Exchange
    model: Model


class Reviews:
    """The rules' effects are saved with each reply at once, so nothing is lost if none is made."""

    def __init__(self, story: Story) -> None:
        self.in_background = False
        """Otherwise each reply waits for its review, as a script needs."""
        self._story = story
        self._waiting: list[Waiting] = []
        self._made: list[tuple[Waiting, Judgement]] = []

    @property
    def has_results(self) -> bool:
        return bool(self._made)

    def ask_later(self, waiting: Waiting) -> None:
        self._waiting = [*self._waiting, waiting][-MOST_WAITING:]

    async def work(self) -> None:
        """It may be cancelled at any point, and goes on from there the next time."""
        while self._waiting:
            from nbot.review.model_review import judge

            first = self._waiting[0]
            try:
                judgement = await judge(first.exchange, self._story.state.everyone, first.model.ask)
                self._made.append((first, judgement))
            except NbotError as error:
                self._story.store.notices.append(say("model.review_failed", problem=error.phrase))
            self._waiting.pop(0)

    async def corrections(self) -> lines.Effects:
        """For the replies that are still on the branch, the model's findings less the rules'."""
        made, self._made = self._made, []
        story, deltas, effects = self._story, list[Delta](), lines.Effects([], [])
        for (message, exchange, _), judgement in made:
            if [line.node for line in await story.store.numbered([message.number])] != [
                message.node
            ]:
                continue
            by_rules, by_model = (
                ReviewPipeline().review(exchange, each) for each in (None, judgement)
            )
            deltas += [
                *_undone(by_rules.deltas, by_model.deltas),
                *_less(by_model.deltas, by_rules.deltas),
            ]
            if by_model.memory and not by_rules.memory and not message.is_aside:
                memory_id = story.next_memory_id() + len(effects.memories)
                effects.memories.append(
                    lines.memory_of(by_model, exchange, memory_id, message.number)
                )
        effects.changes.extend(lines.relation_changes(story.state, deltas))
        return effects


def _less(deltas: Sequence[Delta], others: Sequence[Delta]) -> list[Delta]:
    return [delta for delta in deltas if delta not in others]


def _undone(deltas: Sequence[Delta], others: Sequence[Delta]) -> list[Delta]:
    reason = say("review.read_again")
    return [each._replace(amount=-each.amount, reason=reason) for each in _less(deltas, others)]
