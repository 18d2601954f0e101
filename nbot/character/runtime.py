"""CharacterRuntime: gathers what a character knows before they speak."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from nbot.cast import lore
from nbot.cast.macros import CLOCK_MACRO, Scope, expand
from nbot.group.models import DIMENSIONS
from nbot.language.clock import moment_at
from nbot.language.names import USER
from nbot.language.phrases import Language
from nbot.prompt.request import TurnContext
from nbot.prompt.stage import PROSE_FIELDS, Stage, scope_of
from nbot.review.time_context import build_real_time_context
from nbot.story import slots
from nbot.story.nodes import Firing, Message
from nbot.story.slots import ModelSize
from nbot.story.state import StoryState


class CharacterRuntime:
    """Turns the state into what one character is told: their feelings, lore and time."""

    def __init__(self, state: StoryState) -> None:
        self._state = state
        self._stages: dict[ModelSize, Stage] = {}
        self._revision = -1
        self._time_shown: int | None = None

    def before_turn(
        self,
        speaker: str,
        now: int,
        last_present: int | None,
        heard: Sequence[Message] = (),
        seed: int = 0,
    ) -> TurnContext:
        state = self._state
        feeling, found = state.feeling, self._lore(speaker, now, heard, seed)
        return TurnContext(
            real_time_context=_time_context(
                last_present, now, state.utc_offset, state.premise.phrase_language
            ),
            feelings={
                other: {name: feeling(speaker, other, name) for name in DIMENSIONS}
                for other in (*state.present, USER)
                if other != speaker
            },
            lore=tuple({each.entry.content: each.entry for each in found.fired}.values()),
            lore_reasons=tuple(
                Firing(entry.label, cause, key[:60]) for entry, cause, key in found.fired[:30]
            ),
            lore_timers=found.timers,
            lore_left_out=found.left_out,
            keys_given_up=found.keys_given_up,
            hints=state[slots.HINTS.of(speaker)],
        )

    def stage(self, now: int, size: ModelSize | None = None) -> Stage:
        """Built again only when the set-up changes, or the time does and a card shows it."""
        state, size = self._state, size or self._state[slots.MODEL_SIZE]
        if self._revision != state.revision or self._time_shown not in (None, now):
            prose = [getattr(card, name) for card in state.cast.values() for name in PROSE_FIELDS]
            shows_time = any(
                map(CLOCK_MACRO.search, [state.premise.setting, state.premise.note, *prose])
            )
            self._stages.clear()
            self._revision, self._time_shown = state.revision, now if shows_time else None
        if size not in self._stages:
            self._stages[size] = Stage.of(state, self.scope(now), size)
        return self._stages[size]

    def scope(self, now: int) -> Scope:
        state = self._state
        group = ", ".join(member.name for member in state.cast.values())
        return Scope(
            char=group,
            user=state.user_name,
            group=group,
            persona=state.premise.user.description if state.premise.user else "",
            seed=state[slots.SEED],
            language=state.premise.phrase_language,
            utc_offset=state.utc_offset,
            time=now,
            idle_seconds=now - (state[slots.PREVIOUS_ATTENDANCE].time or now),
        )

    def _lore(self, speaker: str, now: int, heard: Sequence[Message], seed: int) -> lore.Found:
        state = self._state
        member = state.cast.get(speaker)
        books = [member.lore if member else (), state[slots.LORE]]
        if not any(books):
            return lore.Found()
        books = [tuple(entry for entry in book if lore.is_for(entry, member)) for book in books]
        deepest = max((entry.scan_depth for book in books for entry in book), default=0)
        scope = scope_of(member, self.scope(now)) if member else self.scope(now)
        return lore.activate(
            books,
            [f"{line.name}: {line.text}" for line in heard[-max(1, deepest) :]],
            int(self.stage(now).budget * lore.BUDGET_SHARE),
            lambda text: expand(text, scope),
            lore.Moment(
                heard[-1].number if heard else 0, seed, state[slots.LORE_TIMERS.of(speaker)]
            ),
        )


@lru_cache(maxsize=16)
def _time_context(
    previous: int | None, now: int, utc_offset: int, language: Language
) -> Mapping[str, Any]:
    before = None if previous is None else moment_at(previous, utc_offset)
    return build_real_time_context(before, moment_at(now, utc_offset), language=language)
