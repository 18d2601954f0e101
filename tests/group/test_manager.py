import json

import pytest

from nbot.group import GroupManager
from nbot.language.errors import InputError


def test_groups_and_bindings_survive_in_the_file(tmp_path):
    path = tmp_path / "data/groups.json"
    manager = GroupManager(path)
    first, second = manager.create_group("一", ["a", "b"]), manager.create_group("二", ["c"])
    assert manager.bind_channel(first.group_id, "chan")
    assert manager.update_relation(first.group_id, "b", "a", "trust", 7, "why")

    again = GroupManager(path)
    assert again.list_groups() == [first, second]
    assert again.get_group_by_channel("chan").get_relation("a", "b").trust == 7
    assert json.loads(path.read_text("utf-8"))["channel_bindings"] == {"chan": first.group_id}


def test_without_a_path_no_file_is_touched(tmp_path):
    before = set(tmp_path.rglob("*"))
    GroupManager().create_group("x", ["a"])
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("content", ['{"groups": {', "[]", '{"groups": {"g": 1}}'])
def test_an_unreadable_file_is_reported_and_kept(write, content):
    path = write("groups.json", content)
    with pytest.raises(InputError, match=r"groups\.json"):
        GroupManager(path)
    assert path.read_text() == content


def test_removing_a_character_leaves_nothing_stale():
    manager = GroupManager()
    group = manager.create_group("x", ["a", "b"], narrator_id="a")
    manager.update_group(group.group_id, active_speaker="a", speaker_queue=["a", "b"])
    assert manager.remove_character(group.group_id, "a")
    assert (group.narrator_id, group.active_speaker, group.speaker_queue) == (None, "", ["b"])
    assert group.relations == {}
    assert manager.add_character(group.group_id, "c")
    assert list(group.relations) == ["b::c"]


def test_a_channel_has_one_group_and_goes_with_it():
    manager = GroupManager()
    first, second = manager.create_group("1", []), manager.create_group("2", [])
    manager.bind_channel(first.group_id, "chan")
    manager.bind_channel(second.group_id, "chan")
    assert (first.bound_channel, manager.get_group_by_channel("chan")) == ("", second)
    assert manager.delete_group(second.group_id)
    assert manager.get_group_by_channel("chan") is None
    assert not manager.unbind_channel("chan")


def test_unknown_groups_and_strategies_give_false():
    manager = GroupManager()
    group = manager.create_group("x", ["a"])
    assert not manager.set_speaker_strategy(group.group_id, "loudest")
    assert manager.set_speaker_strategy(group.group_id, "random")
    assert group.config.speaker_strategy == "random"
    assert not manager.delete_group("gc_none")
    assert not manager.add_character("gc_none", "a")
    assert not manager.update_relation("gc_none", "a", "b", "trust", 1)
    assert manager.update_group("gc_none", name="y") is None
