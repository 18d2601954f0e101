"""From a scene to the state that holds it, and back."""

from itertools import combinations, permutations
from typing import Any

from nbot.group.models import DIMENSIONS
from nbot.names import USER
from nbot.phrases import Phrase
from nbot.story.nodes import Change
from nbot.story.scene import Feeling, Premise, Relation, Scene
from nbot.story.state import StoryState, feeling_slot, relation_slot


def changes_for(scene: Scene, state: StoryState, reason: Phrase) -> list[Change]:
    """What must change for the state's set-up to be `scene`."""
    cast = [member.id for member in scene.cast]
    wanted: dict[str, Any] = {
        key: 0.0 if key.startswith(("relation/", "feeling/")) else None
        for key in state.values
        if key.startswith(("card/", "relation/", "feeling/"))
    }
    for member in scene.cast:
        wanted[f"card/{member.id}"] = member.model_dump(mode="json", exclude_defaults=True)
    for dimension in DIMENSIONS:
        for relation in scene.relations:
            a, b = relation.between
            wanted[relation_slot(a, b, dimension)] = float(getattr(relation, dimension))
        for feeling in scene.feelings:
            slot = feeling_slot(feeling.who, feeling.about, dimension)
            wanted[slot] = float(getattr(feeling, dimension))
    wanted |= {
        "cast": cast,
        "premise": scene.model_dump(mode="json", include=set(Premise.model_fields)),
        "config": scene.config.to_dict(),
        "plot": [node.model_dump(mode="json") for node in scene.plot],
        "lore": [entry.model_dump(mode="json", exclude_defaults=True) for entry in scene.lore],
        "source": scene.source,
    }
    for key in ("away", "muted", "queue", "skip"):
        wanted[key] = [who for who in state.listed(key) if who in cast]
    if state.values.get("plot_node") not in [node.id for node in scene.plot]:
        wanted["plot_node"] = None
    if state.attendance.time is not None:
        newcomers = dict.fromkeys(who for who in cast if who not in state.cast)
        wanted["attendance"] = [state.attendance.time, {**state.attendance.missed, **newcomers}]
    return [
        state.change(key, value, reason)
        for key, value in wanted.items()
        if (value or None) != (state.values.get(key) or None)
    ]


def scene_of(state: StoryState) -> Scene:
    """The set-up as it stands now, relations included."""
    people = [*state.cast, USER]
    relations = [
        Relation(between=(a, b), **levels)
        for a, b in combinations(people, 2)
        if any((levels := {name: state.relation(a, b, name) for name in DIMENSIONS}).values())
    ]
    feelings = [
        Feeling(who=a, about=b, **offsets)
        for a, b in permutations(people, 2)
        if any((offsets := {name: state.offset(a, b, name) for name in DIMENSIONS}).values())
    ]
    return Scene(
        **dict(state.premise),
        config=state.config,
        cast=tuple(state.cast.values()),
        relations=tuple(relations),
        feelings=tuple(feelings),
        plot=state.plot,
        lore=state.lore,
        source=state.values.get("source", ""),
    )


def without(scene: Scene, who: str) -> Scene:
    """The scene with a character and every reference to them removed."""
    plot = [
        node.model_copy(update={"participants": tuple(p for p in node.participants if p != who)})
        for node in scene.plot
    ]
    return scene.model_copy(
        update={
            "cast": tuple(member for member in scene.cast if member.id != who),
            "relations": tuple(each for each in scene.relations if who not in each.between),
            "feelings": tuple(f for f in scene.feelings if who not in (f.who, f.about)),
            "plot": tuple(plot),
            "narrator": None if scene.narrator == who else scene.narrator,
        }
    )
