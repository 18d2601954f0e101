import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbot.cast.macros import Scope, expand

SCOPE = Scope("Ann", r"S\1m", "Ann, Bob", time=86400 + 3600, idle_seconds=7200)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("{{Char}} <BOT> <char> {{ user }} <USER>", r"Ann Ann Ann S\1m S\1m"),
        ("<START>\nHi{{// note}}{{original}}", "Hi"),
        ("{{group}}; {{date}} {{time}}; {{idle_duration}}", "Ann, Bob; 1970-01-02 01:00; 2 hours"),
        ("{{random:{{char}}}} {{pick::a, b::a, b}} {{roll:2d1+3}}", "Ann a, b 5"),
        ("{{unknown}} {{roll:lots}} {x}", "{{unknown}} {{roll:lots}} {x}"),
    ],
)
def test_known_macros_are_filled_in_and_others_stay(text, wanted):
    assert expand(text, SCOPE) == wanted


def test_draws_follow_the_seed():
    rolls = [[expand("{{roll:d6}}", SCOPE._replace(seed=n)) for n in range(60)] for _ in "ab"]
    assert rolls[0] == rolls[1]
    assert set(rolls[0]) == set("123456")


@given(
    st.lists(st.sampled_from(["{{", "}}", "roll", "random", ":", ",", "d", "0", "99", "\\", "-"]))
)
def test_no_nest_of_macros_fails_or_grows(pieces):
    text = "".join(pieces)
    assert len(expand(text, SCOPE)) <= len(text)


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("{{random:{{pick:a,a}},{{roll:1}}a}}", {"a", "1a"}),
        ("{{weekday}} {{isodate}} {{isotime}} {{time_UTC+3}}", {"Thursday 1970-01-01 00:00 03:00"}),
        ("a{{newline}}b\n{{trim}}\nc", {"a\nbc"}),
        ("a{{// it is {{getvar::x}} or {b} }}", {"a"}),
        ("{{persona}}{{comment: x}}{{hidden_key:y}}", {"Jo is tall."}),
    ],
)
def test_nested_and_later_macros_are_filled_in(text, filled):
    assert expand(text, Scope("Ann", "Jo", persona="{{user}} is tall.")) in filled
