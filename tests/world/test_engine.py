import pytest

from nbot.world import WorldEngine, get_world_engine

CAST = ["ann", "bob", "cy"]


def decide(message, **facts):
    decision = WorldEngine().decide(message, CAST, **facts)
    return decision.speaker_id, decision.confidence


def lines(*speakers):
    return [{"role": "assistant", "sender": who, "content": "…"} for who in speakers]


def fond(**levels):
    return [{"character_id": who, "affection": level} for who, level in levels.items()]


def test_each_level_can_be_reached_and_the_first_that_applies_decides():
    node, relations = {"title": "t", "participants": ["bob"]}, fond(cy=9)
    assert decide("@ann", active_plot_node=node, relations=relations) == ("ann", 0.95)
    assert decide("Ann", active_plot_node=node, relations=relations) == ("bob", 0.85)
    assert decide("Ann or Cy", relations=relations) == ("cy", 0.7)
    assert decide("Bob or Ann", relations=relations) == ("bob", 0.75)
    assert decide("Anyone?", last_speaker="bob") == ("cy", 0.5)


def test_those_whom_a_plot_node_names_take_turns():
    node = {"title": "Cy confronts Bob"}
    assert decide("x", active_plot_node=node, recent_messages=lines("cy", "ann"))[0] == "bob"
    assert decide("x", active_plot_node=node, recent_messages=lines("cy", "bob"))[0] == "cy"


@pytest.mark.parametrize(
    ("dimension", "level", "wanted"),
    [
        ("trust", 51, "bob"),
        ("trust", 49, "ann"),
        ("familiarity", 81, "bob"),
        ("familiarity", 79, "ann"),
    ],
)
def test_trust_weighs_four_fifths_and_familiarity_a_half(dimension, level, wanted):
    relations = [*fond(ann=40), {"character_id": "bob", dimension: level}]
    assert decide("x", relations=relations) == (wanted, 0.7)


def test_a_weight_is_divided_among_the_last_ten_lines():
    relations = fond(ann=30, bob=20)
    assert (
        decide("Ann, Bob", relations=relations, recent_messages=lines("ann", *["cy"] * 9))[0]
        == "bob"
    )
    assert (
        decide("Bob, Ann", relations=relations, recent_messages=lines("ann", *["cy"] * 10))[0]
        == "ann"
    )


def test_relations_yield_while_someone_has_none_of_the_last_three_rounds():
    facts = {"relations": fond(ann=90), "last_speaker": "bob"}
    rounds = ["ann", "bob"] * 4
    assert decide("x", recent_messages=lines("cy", *rounds), **facts) == ("ann", 0.7)
    assert decide("x", recent_messages=lines("cy", "bob", *rounds), **facts) == ("cy", 0.5)


@pytest.mark.parametrize(
    ("level", "wanted"),
    [("normal", False), ("important", False), ("turning_point", True), ("ending", True)],
)
def test_the_last_two_plot_levels_ask_for_narration(level, wanted):
    engine, node = get_world_engine(), {"level": level}
    assert engine.decide("x", CAST, active_plot_node=node).should_narrate_after is wanted
    assert engine.should_narrate("x", active_plot_node=node) is wanted


def test_narration_follows_the_interval_and_a_change_of_scene():
    engine = WorldEngine()
    assert [n for n in range(11) if engine.should_narrate("x", turn_count=n)] == [5, 10]
    assert all(map(engine.should_narrate, ["我们换个地方吧", "Let’s go to the dock"]))
