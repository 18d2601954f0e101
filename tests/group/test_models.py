import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbot.group import GroupConfig, GroupConversation, InterCharacterRelation


def test_a_wrong_strategy_is_refused_with_the_valid_ones_named():
    with pytest.raises(ValueError, match="round_robin"):
        GroupConfig(speaker_strategy="loudest")


def test_from_dict_fills_missing_keys_and_ignores_unknown_ones():
    group = GroupConversation.from_dict({"name": "x", "colour": 1, "config": {"shape": 2}})
    assert group.config == GroupConfig()
    assert GroupConversation.from_dict(group.to_dict()) == group


@given(st.lists(st.floats(-500, 500), max_size=80))
def test_a_relation_stays_in_range_and_keeps_fifty_records(deltas):
    relation = InterCharacterRelation(char_a="b", char_b="a")
    for delta in deltas:
        relation.update("trust", delta)
        assert 0 <= relation.trust <= 100
    assert [record["delta"] for record in relation.history] == deltas[-50:]
    assert relation.relation_key == "a::b"


def test_the_history_drops_its_oldest_record_at_fifty_one():
    relation = InterCharacterRelation()
    for number in range(51):
        relation.update("trust", 1, str(number))
    assert relation.history[0]["reason"] == "1"


def test_an_unknown_dimension_is_refused():
    with pytest.raises(ValueError, match="rivalry"):
        InterCharacterRelation().update("history", 1)


def test_an_id_may_not_hold_the_keys_separator():
    with pytest.raises(ValueError, match="::"):
        InterCharacterRelation(char_a="a::b", char_b="c")


def test_a_pair_with_no_record_has_no_relation():
    assert GroupConversation().get_relation("a", "b") is None
