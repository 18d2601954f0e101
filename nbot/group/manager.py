"""A library of groups and their channel bindings, optionally kept in a JSON file."""

import json
import time
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

from nbot.group.models import STRATEGIES, GroupConfig, GroupConversation, InterCharacterRelation
from nbot.inputs.files import parse_json, read_text, replacing, touching
from nbot.inputs.validation import validated
from nbot.language.errors import refuse, unknown


def groups_in(document: Any) -> dict[str, GroupConversation]:
    """The groups in a parsed `groups.json`."""
    groups = document.get("groups") if isinstance(document, dict) else None
    if not isinstance(groups, dict) or not all(isinstance(each, dict) for each in groups.values()):
        raise refuse("file.not_groups")
    return {
        key: validated(GroupConversation, {"group_id": key} | group, ignore_unknown=True)
        for key, group in groups.items()
    }


class GroupManager:
    def __init__(self, file_path: str | Path | None = None) -> None:
        self._path = None if file_path is None else Path(file_path)
        self._groups: dict[str, GroupConversation] = {}
        self._bindings: dict[str, str] = {}
        if self._path and self._path.exists():
            with touching(self._path):
                document = parse_json(read_text(self._path))
                self._groups = groups_in(document)
                self._bindings = document.get("channel_bindings") or {}
                if not isinstance(self._bindings, dict):
                    raise refuse("file.not_groups")

    @classmethod
    @cache
    def instance(cls) -> "GroupManager":
        return cls()

    def create_group(
        self,
        name: str,
        character_ids: Sequence[str],
        narrator_id: str | None = None,
        config: GroupConfig | Mapping[str, Any] | None = None,
    ) -> GroupConversation:
        fields = {"name": name, "character_ids": character_ids, "narrator_id": narrator_id}
        group = validated(
            GroupConversation, fields | {"config": GroupConfig.from_dict(dict(config or {}))}
        )
        self._groups[group.group_id] = group
        self._recast(group, group.character_ids)
        return group

    def get_group(self, group_id: str) -> GroupConversation | None:
        return self._groups.get(group_id)

    def get_group_by_channel(self, channel_id: str) -> GroupConversation | None:
        return self._groups.get(self._bindings.get(channel_id, ""))

    def list_groups(self) -> list[GroupConversation]:
        return list(self._groups.values())

    def update_group(self, group_id: str, /, **fields: Any) -> GroupConversation | None:
        if not (group := self.get_group(group_id)):
            return None
        editable = [name for name in GroupConversation.model_fields if name != "group_id"]
        for name in fields:
            if name not in editable:
                raise unknown("noun.field", name, editable)
        checked = GroupConversation.model_validate(dict(group) | fields)
        for name in fields.keys() - {"character_ids", "bound_channel"}:
            setattr(group, name, getattr(checked, name))
        if "bound_channel" in fields:
            self._bind(group, checked.bound_channel)
        return group if self._recast(group, checked.character_ids) else None

    def delete_group(self, group_id: str) -> bool:
        if not (group := self._groups.pop(group_id, None)):
            return False
        self._bind(group, "")
        return self._save(group)

    def add_character(self, group_id: str, character_id: str) -> bool:
        group = self.get_group(group_id)
        return group is not None and self._recast(group, [*group.character_ids, character_id])

    def remove_character(self, group_id: str, character_id: str) -> bool:
        if not (group := self.get_group(group_id)):
            return False
        return self._recast(group, [who for who in group.character_ids if who != character_id])

    def set_speaker_strategy(self, group_id: str, strategy: str) -> bool:
        if not (group := self.get_group(group_id)) or strategy not in STRATEGIES:
            return False
        group.config = GroupConfig.from_dict(dict(group.config, speaker_strategy=strategy))
        return self._save(group)

    def bind_channel(self, group_id: str, channel_id: str) -> bool:
        if not (group := self.get_group(group_id)):
            return False
        self._bind(group, channel_id)
        return self._save(group)

    def unbind_channel(self, channel_id: str) -> bool:
        group = self.get_group_by_channel(channel_id)
        return group is not None and self.bind_channel(group.group_id, "")

    def update_relation(
        self,
        group_id: str,
        char_a: str,
        char_b: str,
        dimension: str,
        delta: float,
        reason: str = "",
    ) -> bool:
        if not (group := self.get_group(group_id)):
            return False
        relation = group.get_relation(char_a, char_b)
        relation = relation or InterCharacterRelation(char_a=char_a, char_b=char_b)
        relation.update(dimension, delta, reason)
        group.set_relation(relation)
        return self._save(group)

    def _recast(self, group: GroupConversation, character_ids: Sequence[str]) -> bool:
        gone = set(group.character_ids) - set(character_ids)
        group.character_ids = list(dict.fromkeys(character_ids))
        group.speaker_queue = [who for who in group.speaker_queue if who not in gone]
        if group.narrator_id in gone:
            group.narrator_id = None
        if group.active_speaker in gone:
            group.active_speaker = ""
        for key, relation in list(group.relations.items()):
            if gone & {relation.char_a, relation.char_b}:
                del group.relations[key]
        for a, b in combinations(sorted(group.character_ids), 2):
            if not group.get_relation(a, b):
                group.set_relation(InterCharacterRelation(char_a=a, char_b=b))
        return self._save(group)

    def _bind(self, group: GroupConversation, channel_id: str) -> None:
        """A group has one channel and a channel one group, so older bindings of both go."""
        if previous := self.get_group_by_channel(channel_id):
            previous.bound_channel = ""
        self._bindings = {
            channel: bound for channel, bound in self._bindings.items() if bound != group.group_id
        }
        group.bound_channel = channel_id
        if channel_id:
            self._bindings[channel_id] = group.group_id

    def _save(self, changed: GroupConversation) -> bool:
        changed.updated_at = time.time()
        if self._path:
            groups = {key: group.to_dict() for key, group in self._groups.items()}
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as stream:
                document = {"groups": groups, "channel_bindings": self._bindings}
                json.dump(document, stream, ensure_ascii=False, indent=2)
        return True
