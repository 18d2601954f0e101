"""Commands for what the user adds to every prompt: a note, a persona and lore."""

from collections.abc import Iterator

from nbot.cast.characters import LoreEntry, Persona
from nbot.inputs.validation import validated
from nbot.language.phrases import Phrase, say, verbatim
from nbot.language.text import fold, one_line
from nbot.session.commands.table import Command
from nbot.session.controls import Controls
from nbot.session.events import Events, Notice, Report
from nbot.session.spoilers import is_hidden
from nbot.story import slots
from nbot.story.arguments import Arguments
from nbot.story.nodes import Firing
from nbot.story.state import StoryState

ENTRIES_LISTED = 200


async def set_note(controls: Controls, arguments: Arguments) -> Events:
    premise = controls.state.premise
    if not arguments:
        yield Notice(
            say("note.note_is", text=premise.note) if premise.note else say("note.no_note")
        )
        return
    text = arguments.text()
    text = "" if fold(text) == "none" else text
    told = say("note.note_is", text=one_line(text, 200)) if text else say("note.no_note")
    yield await controls.put(told, slots.PREMISE, premise.model_copy(update={"note": text}))


async def set_persona(controls: Controls, arguments: Arguments) -> Events:
    """A name that the library does not have makes a persona with that name alone."""
    from nbot.formats import library

    state = controls.state
    if not arguments:
        saved = [item.name for item in library.search("", ENTRIES_LISTED, "persona")]
        yield Notice(
            say("note.persona_is", name=state.user_name, saved=saved or say("general.nothing"))
        )
        return
    name = arguments.phrase()
    persona = library.persona_named(name) or validated(Persona, {"name": name})
    premise = state.premise.model_copy(update={"user": persona})
    yield await controls.put(say("note.persona", name=persona.name), slots.PREMISE, premise)


def books_of(state: StoryState) -> Iterator[tuple[str, LoreEntry]]:
    """Each entry, after the id of the character whose own it is, if it is anyone's."""
    for who, member in state.cast.items():
        yield from ((who, entry) for entry in member.lore)
    yield from (("", entry) for entry in state[slots.LORE])


def firing_line(firing: Firing) -> Phrase:
    return say("report.fired", title=firing.title, why=firing_reason(firing))


def firing_reason(firing: Firing) -> Phrase:
    return say(f"report.fired_{firing.cause}", key=firing.key)


def last_firings(controls: Controls) -> tuple[Firing, ...]:
    replies = (
        line
        for line in reversed(controls.story.recent())
        if line.why and not is_hidden(controls, line)
    )
    return next((line.lore for line in replies if line.role == "character"), ())


async def list_lore(controls: Controls, arguments: Arguments) -> Events:
    arguments.end()
    state, entries = controls.state, list(books_of(controls.state))
    lines = [
        say("report.lore_count", count=len(entries)),
        *map(firing_line, last_firings(controls)),
    ]
    lines.append(verbatim(""))
    for who, entry in entries[:ENTRIES_LISTED]:
        owner = f" ({state.name_of(who)})" if who else ""
        mark = "●" if entry.enabled else "○"
        lines.append(verbatim(f"{mark} {entry.label}{owner}: {one_line(entry.content, 80)}"))
    yield Report(say("key.lore"), lines)


COMMANDS = [
    Command("note", set_note, (("none",),)),
    Command("persona", set_persona),
    Command("lore", list_lore),
]
