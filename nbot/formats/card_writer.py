"""A character as a V2 card that SillyTavern reads: JSON, or a PNG with a plain picture."""

import base64
import json
from pathlib import Path
from typing import Any

from nbot.cast.characters import Character, LoreEntry
from nbot.formats.cards import OUR_FIELDS
from nbot.inputs.files import touching
from nbot.language.errors import refuse

_SAME_NAMES = (
    *("name", "description", "personality", "scenario", "system_prompt", "tags", "creator"),
    *("post_history_instructions", "alternate_greetings", "creator_notes", "character_version"),
)
_ENTRY_EXTENSIONS = (
    *("scan_depth", "case_sensitive", "exclude_recursion", "prevent_recursion", "probability"),
    *("delay_until_recursion", "group_override", "group_weight", "sticky", "cooldown", "delay"),
)


def card_json(member: Character) -> str:
    data: dict[str, Any] = {name: getattr(member, name) for name in _SAME_NAMES}
    data |= {"first_mes": member.greeting, "mes_example": member.examples}
    data |= {"nickname": member.nickname, "group_only_greetings": member.group_greetings}
    data["extensions"] = {
        "talkativeness": str(member.talkativeness),
        "depth_prompt": {"prompt": member.depth_prompt, "depth": 4, "role": "system"},
        "nbot": member.model_dump(include=set(OUR_FIELDS), exclude_defaults=True),
    }
    if member.lore:
        entries = [_entry(number, entry) for number, entry in enumerate(member.lore)]
        data["character_book"] = {"name": member.name, "entries": entries, "extensions": {}}
    card = {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}
    return json.dumps(card, ensure_ascii=False, indent=2)


def _entry(number: int, entry: LoreEntry) -> dict[str, Any]:
    extensions = {name: getattr(entry, name) for name in _ENTRY_EXTENSIONS}
    only = {"names": entry.characters, "tags": entry.character_tags}
    extensions |= {
        "selectiveLogic": entry.logic,
        "match_whole_words": entry.whole_words,
        "group": ", ".join(entry.groups),
        "use_group_scoring": entry.group_scoring,
        "character_filter": only | {"isExclude": entry.excludes_characters},
    }
    return {
        "id": number,
        "keys": entry.keys,
        "secondary_keys": entry.secondary_keys,
        "selective": bool(entry.secondary_keys),
        "comment": entry.title,
        "content": entry.content,
        "constant": entry.constant,
        "enabled": entry.enabled,
        "insertion_order": entry.order,
        "position": "after_char",
        "extensions": extensions,
    }


def write_card(member: Character, path: Path) -> None:
    """It never replaces a file."""
    data = card_json(member).encode()
    with touching(path):
        if path.suffix.lower() not in (".png", ".json"):
            raise refuse("file.card_suffix")
        if path.exists():
            raise refuse("save.exists")
        if path.suffix.lower() == ".json":
            path.write_bytes(data)
            return
        from PIL import Image, PngImagePlugin

        chunks = PngImagePlugin.PngInfo()
        chunks.add_text("chara", base64.b64encode(data).decode())
        Image.new("RGB", (400, 600), "slategray").save(path, "PNG", pnginfo=chunks)
