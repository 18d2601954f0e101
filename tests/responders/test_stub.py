import re

import pytest

from nbot.formats.scenes import bundled_scenes
from nbot.language.text import sentences
from nbot.responders.stub.claims import own_claims, teller_of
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
    assert word in reply.lower()
    assert line not in reply


async def test_it_answers_each_kind_of_line_differently(seat):
    lines = ["Hello!", "Why?", "Thank you.", "You lied!", "Guess what."]
    replies = {(await (await seat()).play(line)).replies[0].text for line in lines}
    assert len(replies) == len(lines)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(("start", "other"), [("affection", "rivalry"), ("rivalry", "affection")])
async def test_friends_comfort_and_rivals_needle(seat, language, start, other):
    table = await seat(f'language = "{language}"\n' + scene_with("Ann", "Bob"))
    replies = (await table.play(f"/relation ann bob {start} 50", "/go 60")).replies
    kinds = [reply.move.kind for reply in replies]
    assert (kinds.count("comfort") > kinds.count("provoke")) is (start == "affection")
    assert table.state.relation("ann", "bob", start) > 40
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


@pytest.mark.parametrize(
    ("scene", "line", "answer"),
    [
        (
            "lantern-inn",
            "Mara, do you trust Edric?",
            "don't trust Edric|Not an inch|from Edric on faith",
        ),
        (
            "lantern-inn",
            "Mara, do you trust Tom?",
            "I trust Tom|Tom at their word|Tom has my trust",
        ),
        ("lantern-inn", "Was anyone hurt?", "nobody was hurt"),
        ("lantern-inn", "Tom, whats ur name", "Tom Reed"),
        ("lantern-inn", "Mara, how old are you?", "I am forty-four years old"),
        ("lantern-inn", "Tom, what are you afraid of?", "I am afraid of being sent away"),
        ("lantern-inn", "Tom, who is Edric?", "Edric is a grain merchant"),
        ("lantern-inn", "Mara, how much do you owe?", "I owe Edric two hundred crowns, and have"),
        ("lantern-inn", "Edric, where are we?", "a river inn"),
        ("lantern-inn", "mara who do you think did it", "Edric"),
        ("lantern-inn", "Mara, do you trust your deckhand?", "trust Tom|take Tom|Tom has my"),
        ("lantern-inn", "Mara, what are you most afraid of right now?", "I am afraid of losing"),
        ("lantern-inn", "Tom, why should I trust you?", "Judge me|weigh my word"),
        ("lantern-inn", "How long has Tom been working for you, Mara?", "three years"),
        ("lantern-inn", "I think you sank it yourself, Mara.", "charge|evidence|accuse"),
        ("lantern-inn", "Mara, does anyone here have enemies?", "Edric"),
        ("relay-nine", "hey guys, im ash", "Okafor"),
        ("relay-nine", "Wen, has anyone on the crew been odd?", "^(?!.*has on the crew)"),
        ("relay-nine", "Wen, is anyone here odd?", "whether anyone here is odd"),
        ("relay-nine", "Wen, who decides which three get on the shuttle?", "vote"),
        ("rain-teahouse", "小满，你多大了？", "我今年十六岁"),
        ("rain-teahouse", "三娘，你信得过陆文舟吗？", "信不过陆文舟|半个字也不信"),
        ("rain-teahouse", "小滿，你住在哪裡？", "我住在灶房"),
    ],
)
async def test_it_answers_from_the_card_the_lore_and_the_numbers(seat, scene, line, answer):
    table = await seat(files=[scene])
    assert re.search(answer, (await table.play(line)).replies[0].text)


@pytest.mark.parametrize("seed", range(8))
async def test_it_invents_no_yes_or_no(seat, seed):
    table = await seat(seed=seed)
    for line in ("Is the bridge open?", "Have you ever been to Oslo?", "Was it an hour ago?"):
        assert not re.search(
            r"\b(?:Yes|No)[,.]|the hour ago", (await table.play(line)).replies[0].text
        )


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("She has run the harbour and loves her dog.", "I have run the harbour and love my dog."),
        ("Never raises her voice.", "I never raise my voice."),
        ("Ann's boat is red, and Bob hates it.", "My boat is red, and Bob hates it."),
        ("Ann is wary of {{user}}.", "I am wary of you."),
        ("She sold him the boat.", "I sold him the boat."),
        ('[Ann\'s Likes= \\"tea\\", \\"rain\\"]', "I like tea and rain."),
    ],
)
async def test_a_card_is_put_into_the_first_person(seat, written, spoken):
    table = await seat(f'[[cast]]\nname = "Ann"\ndescription = "A pilot. She is tall.\\n{written}"')
    stage = (await table.session.next_request("ann")).stage
    assert spoken in [claim.text for claim in own_claims(stage, "ann")]


async def test_a_whisper_is_recalled_in_private_only(table):
    await table.play("/whisper ann My sister is called Wren.")
    for _ in range(6):
        assert "Wren" not in (await table.play("Ann, what is my sister called?")).replies[0].text
    assert "Wren" in (await table.play("/whisper ann What is my sister called?")).replies[0].text


async def test_one_who_cannot_talk_only_acts(seat):
    table = await seat('[[cast]]\nname = "Tib"\ndescription = "Tib is a cat. Tib cannot speak."')
    for line in ("Hello!", "What is your name?", "/go"):
        assert re.fullmatch(r'\*[^*"]+\*', (await table.play(line)).replies[0].text)


def test_both_languages_have_the_same_lists():
    assert phrasebook("en").keys() == phrasebook("zh").keys()


async def test_a_confrontation_is_put_into_the_second_person(seat):
    table = await seat(files=["lantern-inn"])
    teller = teller_of((await table.session.next_request("mara")).stage, "mara")
    assert teller.retell("Tom left his watch.", to="tom") == "You left your watch."
    assert teller.retell("Edric has insured it for its worth.", to="edric").endswith("its worth.")


async def test_a_time_of_day_answers_when_and_friends_use_first_names(seat):
    cast = '[[cast]]\nname = "Ann"\nlines = ["The inspector comes at nine."]\n'
    table = await seat(f'{cast}[[cast]]\nname = "Dr. Imogen Hale"\n')
    assert "at nine" in (await table.play("Ann, when does the inspector come?")).replies[0].text
    assert table.state.cast["dr-imogen-hale"].short_name == "Imogen"


async def test_accents_do_not_hide_a_word_and_a_name_keeps_its_capital(seat):
    table = await seat(scene_with("Ann", more='lines = ["The Galápagos are full of finches."]'))
    assert "finches" in (await table.play("Tell me about the Galapagos.")).replies[0].text
    assert "The Azores?" in (await table.play("Tell me about the Azores.")).replies[0].text


@pytest.mark.parametrize("line", ["*waits to see who speaks*", "（waits to see who speaks）"])
async def test_looking_about_is_no_question(seat, line):
    table = await seat(files=["lantern-inn"])
    assert "see a thing" not in (await table.play(f"Tom. {line}")).replies[0].text
    assert "see a thing" in (await table.play("Tom, what did you see?")).replies[0].text
