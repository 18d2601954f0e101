"""CharacterRuntime: gathers what a character knows before they speak."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from nbot.character import lore
from nbot.character.macros import CLOCK_MACRO, Scope, expand
from nbot.character.request import TurnContext
from nbot.character.stage import PROSE_FIELDS, Stage, scope_of
from nbot.clock import moment_at
from nbot.group.models import DIMENSIONS
from nbot.names import USER
from nbot.phrases import Language
from nbot.profiles import LoreEntry
from nbot.review.time_context import build_real_time_context
from nbot.story.nodes import Memory, Message
from nbot.story.state import StoryState


class CharacterRuntime:
    def __init__(self, state: StoryState) -> None:
        self._state = state
        self._stage: Stage | None = None
        self._staged = (-1, 0)
        self._reads_clock = False

    def before_turn(
        self,
        speaker: str,
        now: int,
        last_present: int | None,
        heard: Sequence[Message] = (),
        memories: tuple[Memory, ...] = (),
    ) -> TurnContext:
        state = self._state
        feeling = state.feeling
        return TurnContext(
            real_time_context=_time_context(
                last_present, now, state.utc_offset, state.premise.language
            ),
            feelings={
                other: {name: feeling(speaker, other, name) for name in DIMENSIONS}
                for other in (*state.present, USER)
                if other != speaker
            },
            memories=memories,
            lore=self._lore(speaker, now, heard),
            hints=state.listed(f"hints/{speaker}"),
        )

    def stage(self, now: int) -> Stage:
        """Built again only when the set-up changes, or the time does and a card shows it."""
        state = self._state
        if not self._stage or self._staged != (state.revision, now * self._reads_clock):
            prose = [getattr(card, name) for card in state.cast.values() for name in PROSE_FIELDS]
            self._reads_clock = any(map(CLOCK_MACRO.search, [state.premise.setting, *prose]))
            self._stage = Stage.of(state, self.scope(now))
            self._staged = (state.revision, now * self._reads_clock)
        return self._stage

    def scope(self, now: int) -> Scope:
        state = self._state
        group = ", ".join(member.name for member in state.cast.values())
        return Scope(
            char=group,
            user=state.user_name,
            group=group,
            seed=state.number("seed"),
            language=state.premise.language,
            utc_offset=state.utc_offset,
            time=now,
            idle_seconds=now - (state.previous_attendance.time or now),
        )

    def _lore(self, speaker: str, now: int, heard: Sequence[Message]) -> tuple[LoreEntry, ...]:
        member = self._state.cast.get(speaker)
        own = member.lore if member else ()
        if not own and not self._state.lore:
            return ()
        # A world that is both linked and embedded counts once.
        entries = dict.fromkeys((*own, *self._state.lore))
        scope = scope_of(member, self.scope(now)) if member else self.scope(now)
        fired = lore.activate(
            list(entries),
            "\n".join(message.text for message in heard[-lore.SCANNED_MESSAGES :]),
            int(self._state.config.token_budget * lore.BUDGET_SHARE),
            lambda text: expand(text, scope),
        )
        return tuple({entry.content: entry for entry in fired}.values())


@lru_cache(maxsize=16)
def _time_context(
    previous: int | None, now: int, utc_offset: int, language: Language
) -> Mapping[str, Any]:
    before = None if previous is None else moment_at(previous, utc_offset)
    return build_real_time_context(before, moment_at(now, utc_offset), language=language)
