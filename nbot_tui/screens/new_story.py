"""Starting a story: from a bundled scene, from files, or from nothing."""

from pathlib import Path

from textual.content import Content

from nbot.formats.assembly import assemble
from nbot.formats.scenes import bundled_scenes
from nbot.story.scene import Scene
from nbot_tui.look import fitted, plain, stacked
from nbot_tui.screens.dialog import ListDialog
from nbot_tui.screens.file_picker import FilePicker
from nbot_tui.screens.story_forms import premise_form


class NewStoryDialog(ListDialog[Scene | str]):
    DEFAULT_CLASSES = "small"
    heading = "key.new_story"

    async def rows(self) -> list[tuple[Content, Scene | str]]:
        desk, look = self.host.desk, self.look
        scenes = {
            name: assemble([path], desk.options.settings, [])
            for name, path in bundled_scenes().items()
        }
        rows: list[tuple[Content, Scene | str]] = []
        for name in sorted(scenes, key=lambda name: scenes[name].language != desk.language):
            title = plain(fitted(look.words(f"form.scene_{name.replace('-', '_')}"), 30), "bold")
            language = look.say(f"form.language_{scenes[name].language}", "$text-muted")
            rows.append((title + language, scenes[name]))
        return rows + [
            (look.say(key, "$accent"), key) for key in ("form.from_files", "form.from_nothing")
        ]

    async def detail(self, item: Scene | str) -> Content:
        if isinstance(item, str):
            return self.look.say(f"{item}_about")
        return stacked(
            plain(item.setting),
            self.look.say("cli.fact_cast", "$text-muted", text=[m.name for m in item.cast]),
        )

    async def choose(self, item: Scene | str) -> None:
        if isinstance(item, Scene):
            await self._start(scene=item)
        elif item == "form.from_files":
            self.app.push_screen(FilePicker(lambda paths: self._start(*paths)))
        else:
            desk = self.host.desk
            blank = assemble([], desk.options.settings, []).model_copy(
                update={"language": desk.language}
            )
            self.app.push_screen(premise_form(blank, self._build))

    async def _start(self, *files: Path, scene: Scene | None = None) -> None:
        await self.host.story_screen.switch_to(*files, scene=scene)
        self.close_all()

    async def _build(self, scene: Scene) -> None:
        await self._start(scene=scene)
        self.app.call_later(self.host.story_screen.action_open, "set_up")
