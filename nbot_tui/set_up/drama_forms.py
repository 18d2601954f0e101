"""The forms for a plot node, a fact and a want. A list is typed with commas, or a line each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from nbot.inputs.validation import validated
from nbot.language.errors import located, refuse, unknown
from nbot.language.names import USER
from nbot.language.phrases import Phrase, say, verbatim
from nbot.language.text import slug
from nbot.story.scene import PLOT_LEVELS, Fact, PlotNode, Scene, Want
from nbot_tui.frame.form import Field, Form, Values
from nbot_tui.set_up.story_forms import Keep, parts_of, scene_form

Row = TypeVar("Row", PlotNode, Fact, Want)
_CONDITION = "knows user letter and turn > 6"


def plot_form(scene: Scene, keep: Keep, node: PlotNode | None = None) -> Form:
    old = node or PlotNode(id="new")
    people = ", ".join(each.short_name for each in scene.cast[:2])
    fields = [
        Field("title", old.title),
        Field("level", old.level, {level: say(f"form.level_{level}") for level in PLOT_LEVELS}),
        Field("participants", ", ".join(old.participants), example=people),
        Field("summary", old.summary, "text"),
        Field("when", old.when, example=_CONDITION),
        Field("needs", ", ".join(old.needs), example=people),
        Field("narration", old.narration, "text"),
        Field("effects", "\n".join(old.effects), "text"),
        Field("note", old.note, "text"),
    ]

    def row(values: Values) -> PlotNode:
        values["id"] = node.id if node else slug(values["title"])[:40] or str(len(scene.plot) + 1)
        values |= {name: _people(scene, values, name) for name in ("participants", "needs")}
        return validated(PlotNode, values | {"effects": parts_of(values["effects"], "\n")})

    heading = verbatim(node.label) if node else say("form.add_plot")
    return _row_form(heading, fields, scene, keep, "plot", node, row)


def fact_form(scene: Scene, keep: Keep, fact: Fact | None = None) -> Form:
    old = fact or Fact(id="new", text="new")
    fields = [
        *([] if fact else [Field("id", example="letter")]),
        Field("text", fact and fact.text, "text"),
        *(Field(name, ", ".join(getattr(old, name))) for name in ("known_to", "about", "signs")),
        *(
            Field(name, _by_person(getattr(old, name)), "text")
            for name in ("guard", "says", "cover")
        ),
        Field("asks", "\n".join(old.asks), "text"),
        Field("breaks_when", old.breaks_when, example=_CONDITION),
        Field("effects", "\n".join(old.effects), "text"),
    ]

    def row(values: Values) -> Fact:
        values |= {"id": fact.id} if fact else {}
        values["known_to"] = _people(scene, values, "known_to")
        values |= {name: parts_of(values[name], ",") for name in ("about", "signs")}
        values |= {name: parts_of(values[name], "\n") for name in ("asks", "effects")}
        values |= {name: _for_each(scene, values, name) for name in ("guard", "says", "cover")}
        return validated(Fact, values)

    heading = verbatim(fact.id) if fact else say("form.add_fact")
    return _row_form(heading, fields, scene, keep, "facts", fact, row)


def want_form(scene: Scene, keep: Keep, want: Want | None = None) -> Form:
    people = {who: verbatim(name) for who, name in scene.ids.people.names.items()}
    old = want or Want(id="new", who=next(iter(people)), text="new")
    fields = [
        *([] if want else [Field("id", example="sale")]),
        Field("who", old.who, people),
        Field("text", want and want.text, label=say("form.want_text")),
        Field("from", old.giver, {"": say("general.nobody")} | people),
        Field("asks", "\n".join(old.asks), "text"),
        Field("yields_when", old.yields_when, example=_CONDITION),
        Field("effects", "\n".join(old.effects), "text"),
    ]

    def row(values: Values) -> Want:
        values |= {name: parts_of(values[name], "\n") for name in ("asks", "effects")}
        return validated(Want, values | ({"id": want.id} if want else {}))

    heading = verbatim(want.id) if want else say("form.add_want")
    return _row_form(heading, fields, scene, keep, "wants", want, row)


def _row_form(
    heading: Phrase,
    fields: list[Field],
    scene: Scene,
    keep: Keep,
    table: str,
    old: Row | None,
    row: Callable[[Values], Row],
) -> Form:
    def changes(values: Values) -> dict[str, Any]:
        rows: Sequence[Row] = getattr(scene, table)
        new = row(values)
        return {table: [new if each is old else each for each in rows] if old else [*rows, new]}

    return scene_form(heading, fields, scene, keep, changes)


def _person(scene: Scene, typed: str) -> str:
    people = scene.ids.people
    if not (who := people.find(typed)):
        raise unknown("noun.character", typed, [*(member.id for member in scene.cast), USER])
    return who


def _people(scene: Scene, values: Values, name: str) -> list[str]:
    with located(name):
        return [_person(scene, typed) for typed in parts_of(values[name], ",")]


def _by_person(values: Mapping[str, Any]) -> str:
    return "\n".join(f"{who}: {value}" for who, value in values.items())


def _for_each(scene: Scene, values: Values, name: str) -> dict[str, str]:
    found = {}
    with located(name):
        for line in parts_of(values[name], "\n"):
            who, colon, value = line.replace("：", ":", 1).partition(":")
            if not colon:
                raise refuse("form.needs_a_name_first", text=line[:40])
            found[_person(scene, who)] = value.strip()
    return found
