import asyncio
from pathlib import Path

import pytest

from nbot.group.models import STRATEGIES
from nbot.language.errors import InputError
from nbot.review.self_correction import SelfCorrection
from nbot.session.events import Progress, Writing
from tests.support.table import Events, Recording, scene_with


class Says:
    def __init__(self, **lines):
        self.lines = lines

    async def reply(self, request):
        if isinstance(line := self.lines.get(request.speaker, "Hm."), Exception):
            raise line
        yield line


class Endless:
    closed = False

    async def reply(self, request):
        try:
            yield "Thank you, I trust you. And "
            await asyncio.Event().wait()
        finally:
            self.closed = True


async def stopped_mid_reply(table, entry):
    events = Events()
    async for event in table.session.play(entry):
        events.append(event)
        if isinstance(event, Writing):
            asyncio.get_running_loop().call_soon(table.session.stop)
    return events


@pytest.mark.parametrize(
    ("strategy", "speakers"),
    [
        ("round_robin", ["bob", "cy", "ann"]),
        ("mention", ["cy", "bob"]),
        ("world_engine", ["cy", "bob"]),
        ("narrator_driven", ["ann"]),
    ],
)
async def test_each_strategy_fills_the_queue_its_own_way(table, strategy, speakers):
    events = await table.play("/next ann", f"/strategy {strategy}", "@Cy @Bob well?")
    assert events.speakers == speakers
    assert table.state.group.turn_count == 2


@pytest.mark.parametrize(("mode", "heard"), [("async", [0, 0, 0]), ("sequential", [0, 1, 2])])
async def test_async_replies_are_blind_to_each_other(table, mode, heard):
    recording = table.voiced_by(Recording())
    events = await table.play("/strategy round_robin", f"/set round_robin_mode {mode}", "Hi")
    assert events.speakers == ["ann", "bob", "cy"]
    assert [len(request.history) - 1 for request in recording.requests] == heard


async def test_async_replies_run_at_once_up_to_the_cap(seat):
    running, counts = set(), []

    class Slow:
        async def reply(self, request):
            running.add(request.speaker)
            await asyncio.sleep(0.01)
            counts.append(len(running))
            running.remove(request.speaker)
            yield "Hm."

    table = await seat(scene_with(*"ABCDE", speaker_strategy="round_robin"))
    table.voiced_by(Slow(), parallel=3)
    assert (await table.play("Hi")).speakers == list("abcde")
    assert max(counts) == 3


@pytest.mark.parametrize(("cap", "speakers"), [(5, "acb"), (1, "ac"), (0, "a")])
async def test_cross_talk_answers_up_to_its_cap_and_calls_nobody_further(seat, cap, speakers):
    table = await seat(scene_with(*"ABCD", cross_talk_max_mentions=cap))
    table.voiced_by(Says(a="@C, @B?", c="@D?"))
    replies = (await table.play("@A hi")).replies
    assert [m.speaker for m in replies] == list(speakers)
    assert all(m.why.rule == "cross_talk" for m in replies[1:])


async def test_cross_talk_can_be_turned_off(table):
    table.voiced_by(Says(ann="@Bob?"))
    assert (await table.play("@Ann hi")).speakers == ["ann"]


async def test_two_who_always_call_each_other_play_exactly_twenty_turns(seat):
    table = await seat(scene_with("Ann", "Bob"))
    table.voiced_by(Says(ann="@Bob?", bob="@Ann?"))
    events = await table.play("/go 20")
    assert (table.story.head.turn, len(events.replies), len(events.of(Progress))) == (20, 40, 20)


async def test_next_has_no_filler_line(table):
    assert [m.speaker for m in (await table.play("/next Cy")).messages] == ["cy"]


async def test_as_writes_the_line_and_nobody_replies(table):
    events = await table.play("/as Bob Thank you, Ann.")
    assert [(m.speaker, m.text) for m in events.messages] == [("bob", "Thank you, Ann.")]
    assert table.state.relation("ann", "bob", "affection") == 3


@pytest.mark.parametrize(
    ("config", "turns"),
    [({}, [3, 6]), ({"narrate_interval": 2}, [2, 4, 6]), ({"narrate_interval": 0}, [])],
)
async def test_narration_comes_at_its_interval(seat, config, turns):
    table = await seat(scene_with("Ann", "Bob", auto_narrate=True, **config))
    assert [m.turn for m in (await table.play("/go 7")).messages if m.role == "narrator"] == turns


async def test_a_turning_point_steers_reaches_prompts_and_is_narrated_once(seat):
    plot = '[[plot]]\nid="x"\ntitle="The duel"\nlevel="turning_point"\nparticipants=["Cy"]'
    table = await seat(scene_with("Ann", "Cy", more=plot, auto_narrate=True, narrate_interval=0))
    table.voiced_by(Says())
    assert "The duel" not in await table.prompt("ann")
    events = await table.play("/plot next", "/go 3")
    assert [m.speaker for m in events.messages] == ["cy", "narrator", "cy", "cy"]
    assert "The duel" in await table.prompt("ann")
    assert "The duel" in await table.prompt("narrator")


async def test_one_who_fails_is_reported_and_skipped(table):
    table.voiced_by(Says(bob=RuntimeError("boom")))
    events = await table.play("/strategy round_robin", "Hi")
    assert events.speakers == ["ann", "cy"]
    assert "Bob did not answer" in events.failures
    assert "boom" in events.failures


async def test_a_stopped_reply_is_partial_has_no_effects_and_sends_nothing_late(table):
    responder = table.voiced_by(Endless())
    (reply,) = (await stopped_mid_reply(table, "@Ann @Cy hello")).replies
    assert (reply.partial, reply.text, responder.closed) == (
        True,
        "Thank you, I trust you. And",
        True,
    )
    table.voiced_by(Says())
    assert (await table.play("/next Bob")).speakers == ["bob"]
    assert table.state.relation("ann", "user", "familiarity") == 0
    assert await table.texts() == ["@Ann @Cy hello", reply.text, "Hm."]


async def test_retry_finishes_a_turn_that_was_stopped(table):
    table.voiced_by(Endless())
    await stopped_mid_reply(table, "@Ann @Cy hello")
    table.voiced_by(Says())
    assert (await table.play("/retry")).speakers == ["ann", "cy"]
    assert await table.texts() == ["@Ann @Cy hello", "Hm.", "Hm."]


async def test_stopping_ends_go_and_all_replies_made_at_once(table):
    table.voiced_by(Endless())
    await table.play("/strategy round_robin")
    assert (await stopped_mid_reply(table, "/go 50")).speakers == ["ann"]
    assert table.story.head.turn == 1


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("command", "notice"), [("leave", "Bob is away"), ("mute", "Bob is muted")]
)
async def test_no_strategy_picks_the_absent_or_the_muted(seat, strategy, command, notice):
    table = await seat(scene_with("Bob", "Ann", "Cy", speaker_strategy=strategy))
    table.voiced_by(Says(ann="@Bob?", cy="@Bob?"))
    events = await table.play(f"/{command} bob", "@Bob")
    assert notice in events.notices
    assert "bob" not in events.speakers + (await table.play("/go 10")).speakers


async def test_with_nobody_left_the_line_is_kept_and_a_notice_says_why(table):
    events = await table.play("/leave ann", "/leave bob", "/mute cy", "Anyone?")
    assert await table.texts() == ["Anyone?"]
    assert "muted" in events.notices


async def test_queue_and_skip_arrange_one_turn(table):
    assert (await table.play("/queue cy ann", "@Bob hi")).speakers == ["cy", "ann"]
    assert (await table.play("/skip bob", "@Bob @Cy hi")).speakers == ["cy"]
    assert (await table.play("@Bob hi")).speakers == ["bob"]


async def test_why_is_stored_with_the_turn_and_covers_everyone(seat):
    table = await seat(save=(save := Path("story.nbot")))
    await table.play("Hi", "/leave cy", "/wait 3d", "/reply bob I promise.", "@Bob well?")
    copy = await seat(files=[save], save=save.with_name("copy.nbot"))
    report = (await copy.play("/why")).report
    for part in ("Bob: mention 95%", "Ann: 0% (not @-mentioned)", "Cy: 0% (away)", "3 days"):
        assert part in report
    assert "trust 0 → 4" in report
    assert "Memory 1" in report


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("/wiat 2h", 'Did you mean "/wait"'),
        ("/next Bobb", 'Did you mean "bob"'),
        ("/relation ann ann trust 1", "two different"),
        ("/relation ann bob luck 1", "rivalry"),
        ("/relation ann bob trust 400", "0 to 100"),
        ("/relation ann bob trust nan", "not a number"),
        ("/set token_budget lots", "whole number"),
        ("/set round_robin_mode fast", "sequential"),
        ("/wait 99999y", "years 1 to 9999"),
        ("/go 0", "from 1"),
        ("/whisper ann", "Usage"),
        ("/join nowhere.png", "No such file"),
        ("/goto nowhere", "Unknown mark"),
        ("/purge", "/purge yes"),
        ("x" * 50_001, "at most"),
    ],
    ids=lambda value: value[:20],
)
async def test_bad_input_names_the_fix_and_changes_nothing(table, entry, message):
    await table.play("Hi")
    before = table.story.head
    with pytest.raises(InputError, match=message):
        await table.play(entry)
    assert table.story.head is before


async def test_two_slashes_send_one(table):
    assert (await table.play("//shrug")).messages[0].text == "/shrug"


async def test_a_cast_of_fifty_all_get_to_speak(seat):
    names = [f"Guest{n}x" for n in range(50)]
    table = await seat(scene_with(*names))
    events = await table.play("/go 150")
    assert len(set(events.speakers)) == 50
    assert "You are Guest7x" in await table.prompt("guest7x")


async def test_commands_take_chinese_punctuation_and_the_names_on_screen(seat):
    table = await seat(scene_with("阿明", "小雨"))
    await table.play("／strategy 自然")
    assert table.state.config.speaker_strategy == "natural"
    whisper = (await table.play("/whisper 阿明，你好")).messages[0]
    assert (whisper.text, whisper.witnesses) == ("你好", ("阿明",))


async def test_a_card_fills_the_placeholder_of_its_name(table, write):
    card = write("ann.json", '{"name": "ANN", "personality": "Proud."}')
    await table.play(f"/join {card}")
    assert (list(table.state.cast), table.state.cast["ann"].personality) == (
        ["ann", "bob", "cy"],
        "Proud.",
    )


async def test_pinned_replies_take_room_in_proportion_to_their_number(seat):
    sizes = []
    for count in (50, 200):
        table = await seat(save=(save := Path(f"{count}.nbot")))
        empty, lines = save.stat().st_size, [f"Line {n}. {'word ' * 30}end." for n in range(count)]
        await table.play(*(f"/reply ann {line}" for line in lines), *["/next ann"] * count)
        assert await table.texts() == lines
        sizes.append(save.stat().st_size - empty)
    assert sizes[1] < 5 * sizes[0]


@pytest.mark.parametrize("opening", ["<think>", ""])
async def test_the_work_on_a_long_reply_grows_no_faster_than_the_reply(table, monkeypatch, opening):
    read, correct = [], SelfCorrection.correct
    monkeypatch.setattr(
        SelfCorrection,
        "correct",
        lambda self, raw, **k: read.append(len(raw)) or correct(self, raw, **k),
    )

    class Long:
        async def reply(self, request):
            for chunk in (opening, *["hmm "] * 10_000, opening and "</think>", "Yes."):
                yield chunk

    table.voiced_by(Long())
    (reply,) = (await table.play("/set max_chars_per_turn 50000", "/next ann")).replies
    assert reply.text == ("Yes." if opening else "hmm " * 10_000 + "Yes.")
    assert sum(read) < 250 * 40_000


async def test_a_misspelt_command_from_a_chinese_keyboard_is_not_said_aloud(table):
    with pytest.raises(InputError, match="/whisper"):
        await table.play("／wisper ann It was me.")
