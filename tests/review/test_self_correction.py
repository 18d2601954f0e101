import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbot.language.names import roster_from
from nbot.review.self_correction import SelfCorrection
from nbot.review.thinking import ThinkingFilter
from nbot.session.events import Writing

ROSTER = roster_from(["ann", "bob"], {"ann": {"name": "Ann"}, "bob": {"name": "小波"}})
CASES = [
    ("Ann: Hi\nBob: Yo", "Hi"),
    ("**Ann:** Hi\n\n**Bob:** Yo", "Hi"),
    ("Ann (smiling): Hi", "Hi"),
    ("Hi\n小波：你好", "Hi"),
    ("Hi\nNarrator: night falls", "Hi"),
    ("Bob: Yo\nAnn: Hi", "Hi"),
    ("<think>Bob: Yo</think>\nHi", "Hi"),
    ("Note: x\nAnnex: y", "Note: x\nAnnex: y"),
    ("1 < 2 <sighs>", "1 < 2 <sighs>"),
    ("```py\nx = 1\n```", "```py\nx = 1\n```"),
    ("Hi\nBo", "Hi\nBo"),
]


def shown(raw, **options):
    """What is on screen after each character, and at the end."""
    corrector, thinking = SelfCorrection("ann", ROSTER), ThinkingFilter(**options)
    for character in raw:
        thinking.feed(character)
        yield corrector.correct(thinking.spoken, complete=False).text
    thinking.finish()
    yield corrector.correct(thinking.spoken).text


class Chunks:
    def __init__(self, chunks):
        self.chunks, self.sent = chunks, 0

    async def reply(self, request):
        for chunk in self.chunks:
            self.sent += 1
            yield chunk


@pytest.mark.parametrize(("raw", "wanted"), CASES)
def test_nothing_that_will_be_cut_is_ever_shown(raw, wanted):
    *while_streaming, at_the_end = shown(raw)
    assert at_the_end == wanted
    assert all(wanted.startswith(text) for text in while_streaming)


PIECES = [
    "Ann",
    "Bob",
    ":",
    "：",
    "\n",
    " ",
    "Hi.",
    "<think>",
    "</think>",
    "<",
    "*",
    "(",
    ")",
    "\x1b",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25), st.integers(1, 40))
def test_any_stream_gives_clean_text_within_the_limit(pieces, limit):
    corrector, raw = SelfCorrection("ann", ROSTER, limit), "".join(pieces)
    for complete in (False, True):
        text = corrector.correct(raw, complete=complete).text
        assert len(text) <= limit
        assert "\x1b" not in text
        assert not any(line.startswith(("Ann:", "Bob:")) for line in text.split("\n"))


def test_thinking_with_only_a_closing_tag_is_replaced_or_waited_for():
    assert list(shown("hmm</think>Hi"))[-1] == "Hi"
    assert set(shown("hmm, so</think>Hi", starts_thinking=True)) == {"", "H", "Hi"}


@pytest.mark.parametrize("size", [1, 2, 5, 99])
async def test_generation_stops_at_anothers_line_and_the_raw_text_is_kept(table, size):
    raw = "Ann: Hi\nBob: Yo" + " and on" * 40
    responder = table.voiced_by(Chunks([raw[n : n + size] for n in range(0, len(raw), size)]))
    events = await table.play("@Ann hello")
    assert events.replies[0].text == "Hi"
    assert {event.text for event in events.of(Writing)} <= {"", "H", "Hi"}
    assert responder.sent < len(responder.chunks)
    assert "Ann: Hi\nBob:" in (await table.play("/why")).report


HINT = "Hardly any time has passed; carry straight on."


@pytest.mark.parametrize("raw", [f"{HINT} Hi", f"{HINT}\n\nAnn: Hi", f"Ann: {HINT} Hi\nBob: Yo"])
async def test_a_copy_of_the_prompts_time_hint_is_never_shown(table, raw):
    await table.play("/time 2026-03-01T09:00", "/reply ann Morning.", "/next ann")
    assert f"## The time is 2026-03-01 09:00\n{HINT}" in await table.prompt("ann")
    table.voiced_by(Chunks(raw))
    events = await table.play("/next ann")
    assert events.replies[0].text == "Hi"
    assert all("Hi".startswith(event.text) for event in events.of(Writing))


@pytest.mark.parametrize("raw", [HINT, "Ann:"])
async def test_a_reply_with_nothing_of_its_own_is_not_blamed_on_the_server(table, raw):
    await table.play("/reply ann Morning.", "/next ann")
    table.voiced_by(Chunks(raw))
    assert "only a name or a piece of its prompt" in (await table.play("/next ann")).failures


async def test_a_long_reply_is_stopped_and_cut_at_a_sentence_end(table):
    responder = table.voiced_by(Chunks(["One two three. "] * 99))
    events = await table.play("/set max_chars_per_turn 35", "Hello")
    assert events.replies[0].text == "One two three. One two three."
    assert responder.sent == 3


@pytest.mark.parametrize(
    ("reply", "hint"),
    [
        ("Ann: Well.", "your own name"),
        ("Well.\nBob: Yes.", "someone else"),
        ("The same words again.", "repeated"),
        ("Long time no see!", "how much time"),
    ],
)
async def test_a_finding_is_a_hint_in_that_characters_next_prompt_once(table, reply, hint):
    await table.play("/reply ann The same words again.", "/next ann")
    assert hint not in await table.prompt("ann")
    await table.play(f"/reply ann {reply}", "/next ann")
    assert hint in await table.prompt("ann")
    assert hint not in await table.prompt("bob")
    await table.play("/reply ann Fine.", "/next ann")
    assert hint not in await table.prompt("ann")
