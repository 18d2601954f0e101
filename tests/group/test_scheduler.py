import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbot.group import GroupConfig, GroupManager, NarratorCharacter, SpeakerScheduler
from nbot.group.cross_talk import collect_mentions_from_round
from nbot.group.models import STRATEGIES

CAST = ["ann", "bob", "cy"]
SCHEDULER = SpeakerScheduler()


def group_of(strategy, narrator=None):
    config = GroupConfig(speaker_strategy=strategy)
    return GroupManager().create_group("x", CAST, narrator, config)


def next_in(group, message, last="", **context):
    return SCHEDULER.decide_next_speaker(group, message, CAST, last, context)


def said(*lines):
    return [{"role": "assistant", "sender": who, "content": text} for who, text in lines]


@pytest.mark.parametrize(("last", "wanted"), [("", "ann"), ("ann", "bob"), ("cy", "ann")])
def test_round_robin_takes_the_one_after_the_last(last, wanted):
    assert next_in(group_of("round_robin"), "hi", last) == wanted


def test_mention_takes_the_first_mentioned_or_else_the_first_of_the_cast():
    assert next_in(group_of("mention"), "@CY and @bob") == "cy"
    assert next_in(group_of("mention"), "cy and bob") == "ann"


def test_should_respond_needs_an_at_only_under_mention():
    assert not SCHEDULER.should_respond(group_of("mention"), "bob?", "bob")
    assert SCHEDULER.should_respond(group_of("mention"), "@bob?", "bob")
    assert SCHEDULER.should_respond(group_of("random"), "hi", "bob")


def test_random_draws_from_the_given_generator():
    draws = [[next_in(group_of("random"), "", rng=Random(n)) for n in range(30)] for _ in "ab"]
    assert draws[0] == draws[1]
    assert set(draws[0]) == set(CAST)


def test_relevance_weighs_names_against_relations():
    group = group_of("relevance")
    assert next_in(group, "Bob, Cy and Cy") == "cy"
    assert next_in(group, "nobody", last="ann") == "bob"
    for other in ("ann", "bob"):
        group.get_relation("cy", other).update("affection", 70)  # 3.5 each
        group.get_relation("cy", other).update("familiarity", 100)  # 3 each
    assert next_in(group, "nobody") == "cy"
    assert next_in(group, "Ann") == "ann"  # 16.5 against 13


def test_narrator_driven_takes_the_narrator_if_in_the_cast():
    assert next_in(group_of("narrator_driven", "cy"), "@bob") == "cy"
    assert next_in(group_of("narrator_driven", "ghost"), "@bob") == "ann"


def test_world_engine_is_given_each_relation_with_the_writer():
    group = group_of("world_engine")
    group.get_relation("ann", "cy").update("affection", 50)
    recent = said(("bob", "a"), ("cy", "b"), ("ann", "Well?"))
    assert next_in(group, "Well?", "ann", recent_messages=recent) == "cy"


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_ranks_everyone_with_reasons(strategy):
    group = group_of(strategy)
    ranked = SCHEDULER.rank_speakers(group, "Bob, well?", CAST, "ann")
    odds = [each.probability for each in ranked]
    assert sorted(each.speaker_id for each in ranked) == CAST
    assert odds == sorted(odds, reverse=True)
    assert sum(odds) == pytest.approx(1)
    assert all(isinstance(each.reasons[0], str) for each in ranked)
    assert SCHEDULER.decide_next_speaker(group, "hi", []) == ""


@pytest.mark.parametrize(
    ("line", "wanted"),
    [("Is that so?", "bob"), ("Cy, is that so?", "cy"), ("Cy told me it was so.", "bob")],
)
def test_natural_favours_the_one_before_last_unless_another_is_addressed(line, wanted):
    context = {
        "recent_messages": said(
            ("cy", "Yes."), *[("ann", "No."), ("bob", "It is.")] * 2, ("ann", line)
        )
    }
    ranked = SCHEDULER.rank_speakers(group_of("natural"), line, CAST, "ann", context)
    assert ranked[0].speaker_id == wanted


PROFILES = {
    "lb": {"name": "Lady Bracknell"},
    "mj": {"name": "mary-jane"},
    "bob": {"name": "Bob"},
    "alice": {"name": "Alice"},
    "ming": {"name": "小明"},
}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("@Lady Bracknell, @mary-jane, @lb", ["lb", "mj"]),
        ("@小明你好", ["ming"]),
        ("＠小明", ["ming"]),
        ("@BOB @alice @Bob", ["bob", "alice"]),
        ("a@bob.org", []),
        ("我觉得@alice说得对", []),
        ("@bobby", []),
        (None, []),
    ],
)
def test_parse_mentions(text, wanted):
    assert SpeakerScheduler.parse_mentions(text, list(PROFILES), PROFILES) == wanted


@given(st.lists(st.sampled_from(["@", "bob", "Alice", "小明", " ", ",", "x", "好", "\n", "."])))
def test_parse_mentions_finds_all_that_the_specified_pattern_finds(pieces):
    text, owners = "".join(pieces), {"bob": "bob", "alice": "alice", "小明": "ming"}
    found = re.findall(r"(?<![一-鿿\w])@([\w一-鿿]+)", text)
    wanted = {owners[word.lower()] for word in found if word.lower() in owners}
    assert wanted <= set(SpeakerScheduler.parse_mentions(text, list(PROFILES), PROFILES))


def test_cross_talk_lists_once_those_called_who_have_not_spoken():
    replies = said(("Bob", "@alice @小明 @lb"), ("alice", "你说呢@小明 @bob"))
    assert collect_mentions_from_round(replies, list(PROFILES), PROFILES) == ["ming", "lb"]


def test_the_narrator_speaks_at_once_or_at_its_interval_unless_disabled():
    narrator = NarratorCharacter()
    assert [narrator.should_narrate("interval", n) for n in range(4)] == [False] * 3 + [True]
    assert not narrator.should_narrate("interval", 3, narrate_interval=0)
    assert narrator.should_narrate("scene_change", 1)
    narrator.enabled = False
    assert not narrator.should_narrate("manual", 3)


def test_the_narrators_texts():
    narrator = NarratorCharacter.instance()
    labelled = ("[旁白] 雨停了", "旁白：雨停了", "Narrator: 雨停了")
    assert set(map(narrator.format_narration, labelled)) == {"雨停了"}
    assert narrator.build_recent_summary([]) == "暂无对话"
    summary = narrator.build_recent_summary(said(("a", "x" * 30), ("b", "new")), max_chars=20)
    assert summary == "b: new"
    scene = narrator.build_scene_context(["小明"], location="茶馆")
    assert "茶馆" in narrator.build_narrate_prompt("manual", scene, summary)


@pytest.mark.parametrize(("familiarity", "wanted"), [(99, "bob"), (100, "cy")])
def test_relevance_weighs_affection_five_to_familiaritys_three(familiarity, wanted):
    group = group_of("relevance")
    group.get_relation("ann", "bob").update("affection", 59.7)
    group.get_relation("ann", "cy").update("familiarity", familiarity)
    assert SCHEDULER.decide_next_speaker(group, "Well?", ["bob", "cy"]) == wanted
