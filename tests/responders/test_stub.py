import re

import pytest

from nbot.formats.scenes import bundled_scenes
from nbot.language.text import sentences
from nbot.responders.stub.phrasebook import phrasebook
from nbot.story import slots
from tests.support.table import scene_with


@pytest.mark.parametrize("scene", bundled_scenes())
async def test_nobody_repeats_within_twenty_of_their_lines(seat, scene):
    table = await seat(files=[scene])
    messages = (await table.play("/go 300")).messages
    for who in (*table.state.cast, "narrator"):
        lines = [m.text for m in messages if m.speaker == who]
        assert all(line not in lines[max(0, n - 20) : n] for n, line in enumerate(lines))
    assert not any(re.search("[{}]", m.text) for m in messages)
    assert any("@" in m.text for m in messages)
    assert all(2 <= len(sentences(m.text)) <= 4 for m in messages if m.role == "narrator")


async def test_the_same_line_twenty_times_gets_no_repeat(table):
    replies = [(await table.play("@Ann hello")).replies[0].text for _ in range(20)]
    assert len(set(replies)) == 20


@pytest.mark.parametrize(
    ("language", "line", "word"),
    [
        ("en", "I saw a walrus.", "walrus"),
        ("en", "Who has the access codes?", "the access codes"),
        ("zh", "我看见了海象。", "海象"),
    ],
)
async def test_it_picks_up_what_was_said_without_echoing_it(seat, language, line, word):
    table = await seat(f'language = "{language}"\n' + scene_with("Ann"))
    reply = (await table.play(line)).replies[0].text
    assert word in reply
    assert line not in reply


async def test_it_answers_each_kind_of_line_differently(seat):
    lines = ["Hello!", "Why?", "Thank you.", "You lied!", "Guess what."]
    replies = {(await (await seat()).play(line)).replies[0].text for line in lines}
    assert len(replies) == len(lines)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(("start", "other"), [("affection", "rivalry"), ("rivalry", "affection")])
async def test_friends_warm_and_rivals_needle_in_ways_the_review_reads(
    seat, language, start, other
):
    table = await seat(f'language = "{language}"\n' + scene_with("Ann", "Bob"))
    await table.play(f"/relation ann bob {start} 40", "/go 60")
    assert table.state.relation("ann", "bob", start) > 48
    assert table.state.relation("ann", "bob", other) < 15


async def test_the_voice_comes_from_the_cards_lines(seat):
    table = await seat(scene_with("Ann", more='lines = ["Barnacles and bilge water."]'))
    assert any("Barnacles" in m.text for m in (await table.play("/go 10")).replies)


async def test_a_gap_is_acknowledged_without_conflict(table):
    replies = []
    for gap in ["3d", "1m"] * 10:
        replies.append((await table.play("Well?", f"/wait {gap}", "Well?")).replies[0].text)
        assert not any("time_conflict" in table.state[slots.HINTS.of(w)] for w in table.state.cast)
    assert any("3 days" in text for text in replies[::2])
    assert not any("3 days" in text for text in replies[1::2])


async def test_under_narrator_driven_the_others_get_to_speak(seat):
    table = await seat(scene_with("Ann", "Bob", "Cy", speaker_strategy="narrator_driven"))
    speakers = (await table.play("/go 30")).speakers
    assert min(map(speakers.count, ["bob", "cy"])) > 5


def test_a_formal_speaker_spells_contractions_out_correctly():
    text = "\n".join(saying.text for pool in phrasebook("en", True).values() for saying in pool)
    assert "It has been" in text
    assert not re.search(r"\bis been|would (?:\w+ly |almost )?(?:paid|\w+(?:ped|tten))\b", text)
