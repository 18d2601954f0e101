"""Every export format, as one table, and the `/export` command."""

import pkgutil
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TextIO

from nbot.inputs.files import path_from, replacing
from nbot.language.errors import located, refuse
from nbot.language.phrases import Language, say
from nbot.session.commands.table import Command
from nbot.session.controls import Controls
from nbot.session.events import Events, Notice
from nbot.storage.new_file import free_path
from nbot.story.arguments import Arguments
from nbot.story.story import Story

Writer = Callable[[Story, TextIO, Language], Awaitable[None]]

# Each format's suffix and its writer, which is imported when it is used.
FORMATS = {
    "md": (".md", "nbot.formats.exports.markdown:write"),
    "fountain": (".fountain", "nbot.formats.exports.fountain:write"),
    "html": (".html", "nbot.formats.exports.html:write"),
    "csv": (".csv", "nbot.formats.exports.spreadsheet:write_messages"),
    "relations": (".csv", "nbot.formats.exports.spreadsheet:write_relations"),
    "jsonl": (".jsonl", "nbot.formats.exports.jsonl:write"),
    "sillytavern": (".jsonl", "nbot.formats.exports.sillytavern:write"),
    "script": (".txt", "nbot.lab.replay:write_script"),
    "scene": (".toml", "nbot.lab.exporting:write_starting_scene"),
}


async def export(story: Story, format_name: str, out: TextIO, language: Language) -> None:
    write: Writer = pkgutil.resolve_name(FORMATS[format_name][1])
    await write(story, out, language)


async def write_starting_scene(story: Story, out: TextIO, _: Language) -> None:
    from nbot.formats.scene_writer import scene_text
    from nbot.lab.replay import starting_state

    scene = (await starting_state(story))[1]
    out.write(scene_text(scene, scene.source))


def export_command(language: Language) -> Command:
    async def run(controls: Controls, arguments: Arguments) -> Events:
        name = arguments.choice("noun.format", FORMATS) if arguments else "md"
        path = free_path(Path(), controls.state.premise.title, FORMATS[name][0])
        if arguments:
            path = path_from(arguments.phrase(), Path())
        if path.exists():
            with located(path):
                raise refuse("save.exists")
        with replacing(path) as out:
            await export(controls.story, name, out, language)
        yield Notice(say("entry.exported", path=str(path)))

    return Command("export", run, (tuple(FORMATS),))
