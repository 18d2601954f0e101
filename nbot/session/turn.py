"""One turn, from top to bottom."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nbot.chance import lot
from nbot.group import natural, strategies
from nbot.group.cross_talk import called_on
from nbot.names import NARRATOR, USER
from nbot.phrases import say
from nbot.session import planning
from nbot.session.beginning import late_opening
from nbot.session.events import Events, Notice, Saved
from nbot.session.lines import hand_written, turn_start
from nbot.session.reply import Reply, all_at_once
from nbot.session.requests import Cue
from nbot.story.nodes import Message
from nbot.world.engine import at_interval, changes_scene, is_climax
from nbot.world.situation import Choice, Line, Why

if TYPE_CHECKING:
    from nbot.session.session import Session


class Turn:
    def __init__(self, session: Session) -> None:
        self.session, self.story, self.state = session, session.story, session.state
        self.time = session.now()
        self.prompt: Message | None = None
        """The user's line, if the turn began with one."""
        self.queue: list[Choice] = []
        self.speaking: Reply | None = None
        self.spoken: list[Message] = []
        self.replacing: dict[str, tuple[int, int]] = {}
        """Under /retry, a speaker's slot and how many versions it has."""
        self._replies: list[Reply] = []
        session.turn = self

    async def play(
        self, text: str = "", *, whisper_to: str = "", force: Sequence[str] = ()
    ) -> Events:
        """The user's line, if there is one, and everything that follows from it."""
        async for opening in late_opening(self.story, self.time):
            yield opening
        yield await self._begin(text, whisper_to, force)
        self.queue = self.plan_speakers()
        for notice in self._notices():
            yield notice
        async for event in self.carry_on():
            yield event

    async def carry_on(self) -> Events:
        steps = [self._replies_in_queue, self._joining_in, self._cross_talk, self._narration]
        for step in steps[:1] if self.is_private else steps:
            if self.session.stopped:
                return
            async for event in step():
                yield event

    @property
    def is_private(self) -> bool:
        return bool(self.prompt and self.prompt.private)

    async def _begin(self, text: str, whisper_to: str, force: Sequence[str]) -> Saved:
        if text:
            self.prompt = hand_written(self.state, USER, text, self.time, whisper_to)
        node = await self.story.record(
            "message" if text else "turn",
            self.time,
            message=self.prompt,
            changes=turn_start(self.state, self.time, force, uses_queue=not whisper_to),
            new_turn=True,
        )
        return Saved(node)

    def plan_speakers(self) -> list[Choice]:
        """A function of the state after the turn's first node, so /retry can work it out again."""
        if self.prompt and self.prompt.private:
            hearers = [who for who in self.prompt.witnesses if who in self.state.able]
            return planning.forced(hearers, "why.whispered_to")
        if forced := self.state.listed("forced"):
            return planning.forced(forced)
        return strategies.plan(planning.floor_of(self.story, self._yet_to_speak(), "speaker"))

    def _notices(self) -> list[Notice]:
        state = self.state
        called = state.roster.addressed(self.prompt.text) if self.prompt else []
        notices = [
            say(
                "turn.muted" if who in state.present else "turn.away",
                name=state.name_of(who),
                id=who,
            )
            for who in called
            if who not in state.able
        ]
        if not self.queue:
            notices.append(say("turn.nobody", reason=say(self._why_nobody())))
        return list(map(Notice, notices))

    def _why_nobody(self) -> str:
        state = self.state
        if self.is_private or (state.present and not state.able):
            return "turn.all_muted"
        if not state.present:
            return "turn.all_away" if state.cast else "turn.no_cast"
        return "turn.all_quiet" if self._yet_to_speak() else "turn.all_skipped"

    async def _replies_in_queue(self) -> Events:
        config = self.state.config
        blind = config.speaker_strategy == "round_robin" and config.round_robin_mode == "async"
        if not blind or len(self.queue) < 2:
            async for event in self._one_by_one(blind):
                yield event
            return
        ready = {choice.speaker: self._reply(choice, blind) for choice in self.queue}
        async with all_at_once(list(ready.values())):
            while self.queue and not self.session.stopped:
                choice = self.queue.pop(0)
                reply = ready.pop(choice.speaker, None) or self._reply(choice)
                async for event in self._hear(reply):
                    yield event

    async def _joining_in(self) -> Events:
        """Under `natural`, others may answer the answer."""
        if self.state.config.speaker_strategy != "natural" or self.state.listed("forced"):
            return
        joined = sum(m.why is not None and m.why.detail.key == "why.joined_in" for m in self.spoken)
        for place in range(joined, natural.JOIN_IN_CAP):
            candidates = self._yet_to_speak()
            chance = natural.join_in_chance(self.state.talkativeness[who] for who in candidates)
            if lot(self.state.number("seed"), self.story.head.turn, "join in", place) >= chance:
                return
            if not self.spoken or self.session.stopped or self._called_on():
                return
            self.queue = natural.join_in(planning.floor_of(self.story, candidates, place), chance)
            async for event in self._one_by_one():
                yield event

    async def _cross_talk(self) -> Events:
        """Those whom the replies @-mentioned answer. Their own mentions call nobody."""
        callers = self._called_on()
        self.queue = [
            Choice(who, Why("cross_talk", 1.0, say("why.called_by", name=line.name)))
            for who, line in callers.items()
        ]
        async for event in self._one_by_one():
            yield event

    async def _one_by_one(self, blind: bool = False) -> Events:
        while self.queue and not self.session.stopped:
            async for event in self._hear(self._reply(self.queue.pop(0), blind)):
                yield event

    def _called_on(self) -> dict[str, Message]:
        config = self.state.config
        has_mention = any("@" in m.text or "＠" in m.text for m in self.spoken)
        if not config.allow_character_cross_talk or not has_mention:
            return {}
        first = {m.speaker: m for m in self.spoken if not m.why or m.why.rule != "cross_talk"}
        callers = called_on([Line(who, m.text) for who, m in first.items()], self.state.roster)
        able = [who for who in callers if who in self._yet_to_speak()]
        room = max(0, config.cross_talk_max_mentions - (len(self.spoken) - len(first)))
        return {who: first[callers[who]] for who in able[:room]}

    async def _narration(self) -> Events:
        state, node = self.state, self.state.plot_node
        if not state.config.auto_narrate or not self.spoken:
            return
        # A turning point is narrated once, not after every turn that it stays active.
        if node and is_climax(node) and state.values.get("plot_narrated") != node.id:
            trigger = "plot_node"
        elif self.prompt and changes_scene(self.prompt.text):
            trigger = "scene_change"
        elif at_interval(self.story.head.turn, state.config.narrate_interval):
            trigger = "interval"
        else:
            return
        async for event in self.narrate(trigger):
            yield event

    def narrate(self, trigger: str, arrival: str = "") -> Events:
        choice = Choice(NARRATOR, Why("narration", 1.0, say(f"why.narration_{trigger}")))
        slot, versions = self.replacing.pop(NARRATOR, (None, 0))
        cue = Cue(choice, self.time, trigger=trigger, arrival=arrival, slot=slot, attempt=versions)
        return self._hear(self._started(cue))

    def _line_for(self, choice: Choice) -> Message | None:
        """What a speaker answers; `None` is whatever was said last."""
        if choice.why.rule == "cross_talk":
            mentioned = self.state.roster.mentioned
            return next((m for m in self.spoken if choice.speaker in mentioned(m.text)), None)
        return None if choice.why.detail.key == "why.joined_in" else self.prompt

    def _reply(self, choice: Choice, blind: bool = False) -> Reply:
        answering, blind = self._line_for(choice), blind and choice.why.rule != "cross_talk"
        others = [*(m.speaker for m in self.spoken), *(each.speaker for each in self.queue)]
        choice = choice._replace(why=planning.with_absentees(choice, self.state, others))
        slot, versions = self.replacing.pop(choice.speaker, (None, 0))
        cue = Cue(choice, self.time, answering, self.is_private, blind, slot=slot, attempt=versions)
        return self._started(cue)

    def _started(self, cue: Cue) -> Reply:
        self._replies.append(reply := Reply(self.session, cue))
        return reply

    async def _hear(self, reply: Reply) -> Events:
        """The reply is made, corrected, reviewed and saved. A failure is reported and skipped."""
        self.speaking = reply
        async for event in reply.deliver():
            yield event
        self.speaking = None
        if reply.message and reply.message.role == "character" and not reply.message.partial:
            self.spoken.append(reply.message)

    def _yet_to_speak(self) -> list[str]:
        done = {*self.state.listed("skipped"), *(m.speaker for m in self.spoken)}
        done.update(reply.cue.choice.speaker for reply in self._replies)
        return [who for who in self.state.able if who not in done]

    def stop(self) -> None:
        for reply in self._replies:
            reply.stop()

    def skip(self, who: str) -> None:
        self.queue[:] = [choice for choice in self.queue if choice.speaker != who]
        for reply in self._replies:
            if reply.cue.choice.speaker == who:
                reply.stop()
