"""What the cast is doing, in a few words: waiting, speed, tokens and progress."""

import time
from dataclasses import dataclass

from nbot.language.phrases import Phrase, say
from nbot.language.text import estimate_tokens, one_line
from nbot.models.model import Usage
from nbot.session.events import Event, Progress, Speaking, Writing

_SHORTEST_MEASURE = 0.3


@dataclass
class Activity:
    name: str = ""
    progress: Progress | None = None
    usage: Usage | None = None
    speed: float = 0
    _asked: float = 0
    _first_word: float = 0
    _thinking: bool = False

    def note(self, event: Event) -> None:
        now = time.monotonic()
        match event:
            case Progress():
                self.progress = event
            case Speaking():
                self.name, self._asked, self._first_word, self._thinking = event.name, now, 0, False
            case Writing(text, thinking):
                self._thinking = thinking
                if text:
                    self._first_word = self._first_word or now
                    self._measure(estimate_tokens(text), now)
            case Usage():
                self.usage = event
                self._measure(event.reply_tokens, now)

    def _measure(self, tokens: int, now: float) -> None:
        if self._first_word and now - self._first_word > _SHORTEST_MEASURE:
            self.speed = tokens / (now - self._first_word)

    def end(self) -> None:
        self.name, self.progress = "", None

    def phrases(self, waiting: list[str], *, with_speed: bool) -> list[Phrase]:
        found = []
        if self.progress and self.progress.total > 1:
            found.append(
                say("app.progress", done=self.progress.done + 1, total=self.progress.total)
            )
        if self.name and self._first_word:
            found.append(say("app.speaking", name=self.name))
        elif self.name:
            key = "app.thinking" if self._thinking else "app.waiting"
            found.append(say(key, name=self.name, seconds=int(time.monotonic() - self._asked)))
        if waiting and self.name:
            key = "app.queued_many" if waiting[1:] else "app.queued"
            found.append(say(key, count=len(waiting), text=one_line(waiting[0][:200], 20)))
        elif with_speed and self.speed:
            found.append(say("app.speed", speed=self.speed))
        if self.usage and not self.name:
            found.append(
                say(
                    "app.usage",
                    prompt=self.usage.prompt_tokens,
                    cached=self.usage.cached_tokens,
                    reply=self.usage.reply_tokens,
                )
            )
        return found
