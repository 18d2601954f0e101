"""What a file holds, and what of it nbot ignores."""

from pathlib import Path
from typing import Any

from nbot.drama.reachable import unreachable_beats
from nbot.formats.detect import read_document, read_pages
from nbot.formats.scenes import scene_from
from nbot.group.models import DIMENSIONS
from nbot.language.phrases import Phrase, say
from nbot.language.text import fold, one_line
from nbot.storage.save_file import open_save
from nbot.story.scene import Scene
from nbot.story.story import Story

_ONLY_IF_ANY = ("facts", "wants", "unreachable_beats", "faint_relations")


async def inspect(path: Path) -> dict[str, Any]:
    document = (read_pages if path.suffix.lower() == ".fountain" else read_document)(path)
    content = document.content
    facts: dict[str, Any] = {}
    ignored = list(document.ignored)
    match document.kind:
        case "card":
            card = content.character
            facts = {
                "name": card.name,
                "greeting": card.greeting,
                "lorebook_entries": len(card.lore),
                "temperaments": {card.name: card.temperament._asdict()},
                "read": list(card.model_dump(exclude_defaults=True, exclude={"id", "file_name"})),
            }
        case "lorebook":
            facts = {"lorebook_entries": len(content)}
        case "draft":
            facts = {"name": content.title, "cast": content.names}
        case "personas":
            facts = {"cast": [persona.name for persona in content]}
        case "chat":
            speakers: dict[str, str] = {}
            for name in dict.fromkeys(row.name for row in content.rows):
                speakers.setdefault(fold(name), name)
            facts = {"messages": len(content.rows), "cast": list(speakers.values())}
        case "group":
            facts = {"name": content.name, "cast": content.members}
        case "groups":
            groups = list(content.values())
            facts = {"kind": "group", "groups": [group.name for group in groups]}
            if groups:
                facts |= {"name": groups[0].name, "cast": groups[0].character_ids}
        case "scene":
            scene = scene_from(document, {})
            facts = {
                "name": scene.title,
                "greeting": scene.opening,
                "cast": [member.name for member in scene.cast],
                "lorebook_entries": len(scene.lore) + sum(len(m.lore) for m in scene.cast),
                "temperaments": {m.name: m.temperament._asdict() for m in scene.cast},
                "facts": [fact.id for fact in scene.facts],
                "wants": [want.id for want in scene.wants],
                "unreachable_beats": unreachable_beats(scene),
                "faint_relations": _faint_relations(scene),
            }
        case "save":
            async with open_save(path, write=False) as store:
                state = (await Story.open(store)).state
                cast = [member.name for member in state.cast.values()]
                facts = {"name": state.premise.title, "messages": store.head.number, "cast": cast}
    return {"kind": document.kind, **facts, "ignored": ignored}


def _faint_relations(scene: Scene) -> list[str]:
    """A guard runs to 1 and a relation to 100, so "trust = 0.8" is probably a slip."""
    return [
        f"{' ↔ '.join(row.between)}, {dimension}"
        for row in scene.relations
        for dimension in DIMENSIONS
        if 0 < getattr(row, dimension) < 1
    ]


def fact_phrases(facts: dict[str, Any]) -> list[Phrase]:
    phrases = []
    for name, value in facts.items():
        if name == "kind":
            value = say(f"cli.kind_{value}")
        elif name == "temperaments":
            phrases += [
                say("cli.fact_temperament", name=who, **each) for who, each in value.items()
            ]
            continue
        elif name in _ONLY_IF_ANY and not value:
            continue
        elif isinstance(value, list):
            value = [one_line(str(each), 80) for each in value] or say("general.nothing")
        elif not (value := one_line(str(value), 400)):
            continue
        phrases.append(say(f"cli.fact_{name}", text=value))
    return phrases
