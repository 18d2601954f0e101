"""The forms that describe a story. Each turns its values into a changed, checked scene."""

from collections.abc import Awaitable, Callable
from typing import Any

from nbot.cast.characters import Character, Persona
from nbot.formats.cards import id_for, with_unique_id
from nbot.inputs.validation import validated
from nbot.language.errors import unknown
from nbot.language.names import roster_of
from nbot.language.phrases import Phrase, say, verbatim
from nbot.language.text import slug
from nbot.story.config import REPLY_LENGTHS, StoryConfig
from nbot.story.scene import PLOT_LEVELS, PlotNode, Scene
from nbot_tui.frame.form import STRATEGY, SWITCH, Field, Form, Values

Keep = Callable[[Scene], Awaitable[Any]]


def _form(
    heading: Phrase,
    fields: list[Field],
    scene: Scene,
    keep: Keep,
    changes: Callable[[Values], dict[str, Any]],
) -> Form:
    async def submit(values: Values) -> None:
        await keep(validated(Scene, dict(scene) | changes(values)))

    return Form(heading, fields, submit)


def premise_form(scene: Scene, keep: Keep) -> Form:
    fields = [
        Field("title", scene.title),
        Field("language", scene.language, example="en, zh, ru, ja…"),
        Field("setting", scene.setting, "text"),
        Field("opening", scene.opening, "text"),
    ]
    if scene.cast:
        people = {"": say("general.nobody")} | {each.id: verbatim(each.name) for each in scene.cast}
        fields.append(Field("narrator", scene.narrator or "", people))
    return _form(
        say("form.story"),
        fields,
        scene,
        keep,
        lambda values: values | {"narrator": values.get("narrator") or None},
    )


def persona_form(scene: Scene, keep: Keep) -> Form:
    user = scene.user
    fields = [
        Field("name", user and user.name),
        Field("description", user and user.description, "text"),
    ]
    return _form(
        say("form.you"),
        fields,
        scene,
        keep,
        lambda values: {"user": validated(Persona, values) if any(values.values()) else None},
    )


def config_form(scene: Scene, keep: Keep) -> Form:
    modes = {mode: say(f"form.mode_{mode}") for mode in ("async", "sequential")}
    lengths = {length: say(f"form.length_{length}") for length in REPLY_LENGTHS}
    choices = {"speaker_strategy": STRATEGY, "round_robin_mode": modes, "reply_length": lengths}
    fields = [
        Field(name, value, choices.get(name) or (SWITCH if isinstance(value, bool) else "line"))
        for name, value in scene.config
    ]

    def changes(values: Values) -> dict[str, Any]:
        if values["token_budget"] != str(scene.config.token_budget):
            values["auto_budget"] = False
        return {"config": validated(StoryConfig, values)}

    return _form(say("report.config"), fields, scene, keep, changes)


def character_form(scene: Scene, keep: Keep, member: Character | None = None) -> Form:
    old = member or Character(id="new", name="new")
    fields = [
        Field("name", member and member.name),
        Field("description", old.description, "text"),
        Field("personality", old.personality, "text"),
        Field("lines", "\n".join(old.lines), "text"),
        Field("aliases", ", ".join(old.aliases)),
        Field("talkativeness", old.talkativeness),
        *(
            Field(name, getattr(old, name), "text")
            for name in ("scenario", "examples", "system_prompt", "post_history_instructions")
        ),
    ]

    def changes(values: Values) -> dict[str, Any]:
        values |= {
            "lines": _parts(values["lines"], "\n"),
            "aliases": _parts(values["aliases"], ","),
        }
        new = validated(
            Character,
            old.model_dump() | values | {"id": member.id if member else id_for(values["name"])},
        )
        if member:
            return {"cast": [new if each is member else each for each in scene.cast]}
        return {"cast": [*scene.cast, with_unique_id(new, [each.id for each in scene.cast])]}

    return _form(
        verbatim(member.name) if member else say("form.add_character"), fields, scene, keep, changes
    )


def plot_form(scene: Scene, keep: Keep, node: PlotNode | None = None) -> Form:
    old, roster = node or PlotNode(id="new"), roster_of(tuple(each.named for each in scene.cast))
    fields = [
        Field("title", old.title),
        Field("level", old.level, {level: say(f"form.level_{level}") for level in PLOT_LEVELS}),
        Field(
            "participants",
            ", ".join(old.participants),
            example=", ".join(each.short_name for each in scene.cast[:2]),
        ),
        Field("summary", old.summary, "text"),
    ]

    def person(typed: str) -> str:
        if not (who := roster.find(typed) or (typed in old.participants and typed)):
            raise unknown("noun.character", typed, roster.names)
        return who

    def changes(values: Values) -> dict[str, Any]:
        node_id = node.id if node else slug(values["title"])[:40] or str(len(scene.plot) + 1)
        participants = list(map(person, _parts(values["participants"], ",")))
        new = validated(PlotNode, values | {"id": node_id, "participants": participants})
        return {
            "plot": [new if each is node else each for each in scene.plot]
            if node
            else [*scene.plot, new]
        }

    return _form(
        verbatim(node.label) if node else say("form.add_plot"), fields, scene, keep, changes
    )


def _parts(text: str, separator: str) -> list[str]:
    if separator == ",":
        text = text.replace("，", ",").replace("、", ",")
    return [part.strip() for part in text.split(separator) if part.strip()]
