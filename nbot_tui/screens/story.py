"""The main screen: it lays the widgets out, and shows them what the session reports."""

import pkgutil
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Static

from nbot.errors import NbotError
from nbot.phrases import Phrase, say
from nbot.session.events import Event, Failure, Moved, Notice, Report, Saved, Speaking, Writing
from nbot.session.lines import role_of
from nbot.settings import STUB
from nbot.story.nodes import Message
from nbot.story.scene import Scene
from nbot_tui.look import fitted, plain
from nbot_tui.screens import DESTINATIONS
from nbot_tui.widgets.activity import Activity
from nbot_tui.widgets.composer import Composer
from nbot_tui.widgets.hosted import Hosted
from nbot_tui.widgets.key_bar import KeyBar
from nbot_tui.widgets.notices import Notices
from nbot_tui.widgets.panels import PlotPanel, RelationsPanel, TimePanel
from nbot_tui.widgets.speaker_queue import SpeakerQueue
from nbot_tui.widgets.transcript import Transcript

DRAFT_SECONDS = 0.3
"""How far the odds and the saved draft may lag behind the typing."""
HISTORY = 100
_SCREEN_COMMANDS = ("model", "theme", "export", "help", "strategy", "memories", "search", "plot")


class StoryScreen(Hosted, Screen[None]):
    AUTO_FOCUS = "Composer"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "stop", "key.stop", priority=True),
        Binding("ctrl+r", "command('retry')", "key.retry"),
        Binding("ctrl+z", "command('undo')", "key.undo", priority=True),
        Binding("ctrl+g", "command('go')", "key.go"),
        Binding("ctrl+y", "command('redo')", "key.redo", show=False, priority=True),
        *(
            Binding(key, f"open('{name}')", f"key.{name}", priority=key in ("f6", "f7"))
            for name, (_, key) in DESTINATIONS.items()
            if key
        ),
        Binding("ctrl+b", "sidebar", "key.sidebar", show=False),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
        Binding("ctrl+home", "transcript_start", show=False, priority=True),
        Binding("ctrl+end", "transcript_end", show=False, priority=True),
    ]

    def compose(self) -> ComposeResult:
        self.transcript, self.queue, self.relations = Transcript(), SpeakerQueue(), RelationsPanel()
        self._plot, self._time = PlotPanel(), TimePanel()
        self.notices, menu = Notices(), Static(id="suggestions")
        self.composer = Composer(menu, self._send, partial(self.notices.tell, error=True))
        self._activity = Activity()
        self._live: Message | None = None
        self._activity_text, self._draft_is_due = "", False
        with Horizontal(id="stage"):
            with Vertical(id="story") as self._frame:
                yield self.transcript
            with Vertical(id="sidebar") as self._sidebar:
                yield from (self.queue, self.relations, self._plot, self._time)
        yield from (self.notices, menu, self.composer, KeyBar())

    async def on_mount(self) -> None:
        self.director.audience = self
        self._ticker = self.set_interval(1, self._show_activity, pause=True)
        self.set_interval(30, self._time.refresh)
        await self.load_story()

    async def switch_to(self, *files: Path, scene: Scene | None = None) -> None:
        await self.director.exclusively(lambda: self.host.desk.switch(*files, scene=scene))
        await self.load_story()

    async def load_story(self) -> None:
        desk, store = self.host.desk, self.session.story.store
        self.composer.sent = [m.text for m in await store.latest(HISTORY, "user")]
        self.composer.put(await store.draft())
        self.transcript.top = self.transcript.chosen = None
        self._activity = Activity()
        self.notices.clear()
        while desk.notices:
            self.notices.tell(desk.notices.pop(0))
        await self.redraw()

    async def redraw(self) -> None:
        self.host.apply_theme()
        self.composer.placeholder = self.look.say("app.placeholder")
        for panel in (self.relations, self._plot, self._time):
            panel.on_mount()
        await self.transcript.reload()
        await self._show_state()
        self.notices.redraw()

    # What the director reports.

    async def begin_entry(self) -> None:
        self.notices.clear()
        self._ticker.resume()
        self.refresh_bindings()

    async def show(self, event: Event) -> None:
        self._activity.note(event)
        if not self.is_attached:
            return
        match event:
            case Speaking(choice, name):
                role = role_of(choice.speaker)
                self._live = Message(role, choice.speaker, name, "…", (), why=choice.why)
                await self.transcript.show_live(self._live)
                self.queue.show()
            case Writing(text) if self._live and text:
                self._live.text = text
                await self.transcript.show_live(self._live)
            case Saved(node):
                await self.transcript.add(node)
                self._note_draft()
                await self._show_state()
            case Moved():
                await self.transcript.reload()
                await self._show_state()
            case Notice(phrase):
                self.notices.tell(phrase)
            case Failure(phrase):
                await self.transcript.show_live(None)
                self.notices.forget("model.retrying")
                self.notices.tell(
                    say("app.failed", problem=phrase) if self.session.turn else phrase, error=True
                )
            case Report():
                from nbot_tui.screens.reports import dialog_for

                self.app.push_screen(dialog_for(self.host, event))
        self._show_activity()

    async def end_entry(self) -> None:
        self._activity.end()
        if self.is_attached:
            self._ticker.pause()
            await self.transcript.show_live(None)
            await (self.redraw() if self.host.apply_theme() else self._show_state())
            self._note_draft()
            self.call_later(self.refresh_bindings)

    def refuse_entry(self, problem: Phrase, unsent: str) -> None:
        self.notices.tell(problem, error=True)
        if self.is_attached:
            self.composer.give_back(unsent)

    def crash(self, error: Exception) -> None:
        def fail() -> None:
            raise error

        self.call_later(fail)

    async def _show_state(self) -> None:
        self._show_title()
        self.queue.show(self.composer.text)
        await self.relations.reload()
        self._plot.display = bool(self.state.plot)
        self._plot.refresh(layout=bool(self.state.plot))
        self._time.refresh()
        self._show_activity()

    def _show_title(self) -> None:
        """A long title gives way to who speaks for the cast."""
        voice = plain(" · ") + self.look.say(self.host.desk.voice_label)
        room = max(12, (self._frame.size.width or 200) - voice.cell_length - 4)
        title = fitted(self.state.premise.title or "nbot", room).rstrip()
        self._frame.border_title = plain(title, "bold $foreground") + voice

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_title)

    def _show_activity(self) -> None:
        is_model = self.session.voices.default.profile.responder != STUB
        text = " · ".join(
            map(self.look.words, self._activity.phrases(self.director.waiting, with_speed=is_model))
        )
        if text != self._activity_text:
            self._activity_text, self.composer.border_title = text, plain(text)

    # What the user does.

    def _send(self, text: str) -> None:
        if text[0] == "/" and text[1:].lower() in _SCREEN_COMMANDS:
            self.action_open(text[1:].lower())
            return
        # A command on a later line stays a command: a whisper must never be said aloud.
        entries: list[list[str]] = []
        for line in text.split("\n"):
            if not entries or self.session.commands.is_named_in(line):
                entries.append([])
            entries[-1].append(line)
        for lines in entries:
            self.director.play("\n".join(lines), typed=True)
        self._show_activity()
        self.call_later(self.transcript.show_place, None)

    def on_text_area_changed(self) -> None:
        self._note_draft()

    def _note_draft(self) -> None:
        self.host.desk.note_draft(*self.director.unsent, self.composer.text)
        if self.app.is_headless:  # A snapshot must not depend on a timer.
            self.queue.show(self.composer.text)
        elif not self._draft_is_due:
            self._draft_is_due = True
            self.set_timer(DRAFT_SECONDS, self._follow_draft)

    def _follow_draft(self) -> None:
        self._draft_is_due = False
        self.queue.show(self.composer.text)
        self.run_worker(self._keep_draft())

    async def _keep_draft(self) -> None:
        with suppress(NbotError):  # The next message will say what is wrong with the disk.
            await self.host.desk.keep_draft()

    def start_entry(self, start: str) -> None:
        self.composer.put(start + self.composer.text)
        self.composer.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "stop":
            return self.director.busy
        if parameters in (("undo",), ("redo",)):  # With a draft, these keys are the draft's.
            return not (self.composer.has_focus and self.composer.text)
        return True

    def key_escape(self) -> None:
        if not self.composer.close_menu():
            self.notices.clear()
            self.composer.focus()

    def action_stop(self) -> None:
        self.composer.give_back(*self.director.stop())

    async def action_command(self, name: str) -> None:
        self.director.play(f"/{name}")
        await self.transcript.show_place(None)

    def action_open(self, name: str) -> None:
        factory = pkgutil.resolve_name(f"nbot_tui.screens.{DESTINATIONS[name].factory}")
        self.app.push_screen(factory() if isinstance(factory, type) else factory(self.host))

    async def action_on_message(self, name: str) -> None:
        from nbot_tui.screens.message_actions import act_on

        if node := self.transcript.chosen:
            act_on(self.host, await self.session.story.store.node(node.id), name)

    def action_sidebar(self) -> None:
        self._sidebar.display = not self._sidebar.display

    async def action_page(self, pages: int) -> None:
        await self.transcript.scroll_rows(pages * max(1, self.transcript.size.height - 2))

    async def action_transcript_start(self) -> None:
        await self.transcript.show_place((0, 0))
        if self.transcript.has_focus:
            await self.transcript.choose(await self.transcript.pages.message_near(0, 1))

    async def action_transcript_end(self) -> None:
        await self.transcript.show_place(None)
        if self.transcript.has_focus:
            pages = self.transcript.pages
            await self.transcript.choose(await pages.message_near(pages.last, -1))
