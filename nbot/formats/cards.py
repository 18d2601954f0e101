"""Character cards: V1, V2, V3, Pygmalion, text-generation-webui and camelCase."""

from typing import Any, NamedTuple

from nbot.cast.characters import DEFAULT_TALKATIVENESS, Character
from nbot.formats import loose
from nbot.formats.lorebooks import ignored_in, lorebook_from
from nbot.inputs.validation import validated
from nbot.language.errors import refuse
from nbot.language.names import NARRATOR, USER
from nbot.language.text import slug

# Each of our fields, and the keys that other tools keep it under.
_FIRST_OF = {
    "name": ("name", "char_name"),
    "nickname": ("nickname",),
    "personality": ("personality",),
    "scenario": ("scenario", "world_scenario"),
    "greeting": ("first_mes", "char_greeting", "greeting", "firstMessage", "first_message"),
    "examples": (
        "mes_example",
        "example_dialogue",
        "exampleDialogues",
        "exampleDialogue",
        "example_dialogues",
    ),
    "system_prompt": ("system_prompt", "systemPrompt"),
}
_ALL_OF = {
    "description": ("description", "char_persona", "context", "basicInfo", "basic_info"),
    "post_history_instructions": (
        "post_history_instructions",
        "postHistoryInstructions",
        "rules",
        "responseFormat",
        "response_format",
    ),
}
_LISTS = {
    "alternate_greetings": ("alternate_greetings", "alternateGreetings"),
    "group_greetings": ("group_only_greetings",),
}
_BOOKS = ("character_book", "characterBook")
_ABOUT = {
    "creator": ("creator",),
    "creator_notes": ("creator_notes", "creatorcomment"),
    "character_version": ("character_version",),
}
_EXTENSIONS_READ = ("talkativeness", "depth_prompt", "world", "nbot")
OUR_FIELDS = ("aliases", "lines", "private", "temper", "warmth")
"""A card has no place for these, so they go under `extensions.nbot`."""
_CONTENT = {key for keys in (_FIRST_OF | _ALL_OF | _LISTS).values() for key in keys}
_READ = _CONTENT | {*_BOOKS, "spec", "spec_version", "data", "extensions", "talkativeness", "tags"}
_READ |= {key for keys in _ABOUT.values() for key in keys}


class Card(NamedTuple):
    character: Character
    world: str
    """The name of a lorebook that it links to."""
    ignored: list[str]


def is_card(document: dict[str, Any]) -> bool:
    keys = _CONTENT & {*document, *loose.table(document.get("data"))}
    if "chara_card" in str(document.get("spec")).lower():
        return True
    # A name and a description alone could be anything, such as a package's manifest.
    return bool(keys - {"name", "description"}) or (len(keys) == 2 and "version" not in document)


def card_from(document: Any, fallback_name: str) -> Card:
    if not isinstance(document, dict):
        raise refuse("file.bad_card")
    data = document | {k: v for k, v in loose.table(document.get("data")).items() if v is not None}
    extensions = loose.table(data.get("extensions"))

    def found(keys: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(loose.texts([data.get(key) for key in keys])))

    fields: dict[str, Any] = {
        name: next(iter(found(keys)), "") for name, keys in (_FIRST_OF | _ABOUT).items()
    }
    fields |= {name: "\n".join(found(keys)) for name, keys in _ALL_OF.items()}
    fields |= {
        name: [each for key in keys for each in loose.texts(data.get(key))]
        for name, keys in _LISTS.items()
    }
    talkativeness = extensions.get("talkativeness", data.get("talkativeness"))
    book = next(filter(None, map(data.get, _BOOKS)), None)
    name = fields["name"] or fallback_name
    fields |= {
        "id": id_for(name),
        "name": name,
        "talkativeness": min(1, max(0, loose.number(talkativeness, DEFAULT_TALKATIVENESS))),
        "lore": lorebook_from(book),
        "depth_prompt": loose.text(loose.table(extensions.get("depth_prompt")).get("prompt")),
        "tags": loose.texts(data.get("tags")),
        "file_name": fallback_name,
    }
    fields |= {k: v for k, v in loose.table(extensions.get("nbot")).items() if k in OUR_FIELDS}
    ignored = [str(key) for key, value in data.items() if value and key not in _READ]
    ignored += [f"extensions.{k}" for k, v in extensions.items() if v and k not in _EXTENSIONS_READ]
    world = loose.text(extensions.get("world"))
    return Card(validated(Character, fields), world, ignored + ignored_in(book))


def id_for(name: str) -> str:
    who = slug(name) or "character"
    return f"{who}-card" if who in (USER, NARRATOR) else who


def with_unique_id(member: Character, taken: list[str]) -> Character:
    who, number = member.id, 1
    while who in taken:
        who = f"{member.id}-{(number := number + 1)}"
    return member if who == member.id else Character(**{**member.model_dump(), "id": who})
