from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbot.language.clock import parse_duration
from nbot.language.errors import InputError


@pytest.mark.parametrize(
    ("typed", "hours"),
    [
        ("2d4h", 52),
        ("90m", 1.5),
        ("3 Days", 72),
        ("3天", 72),
        ("三天", 72),
        ("半小时", 0.5),
        ("an hour and 30 minutes", 1.5),
        ("１ｗ", 168),
    ],
)
def test_durations_as_people_type_them(typed, hours):
    assert parse_duration(typed) == hours * 3600


@pytest.mark.parametrize("typed", ["", "3", "soon", "-2h", "2h30", "3 dayz", "9" * 400 + "d"])
def test_a_wrong_duration_is_refused_with_examples(typed):
    with pytest.raises(InputError, match="2d4h"):
        parse_duration(typed)


@given(st.lists(st.sampled_from([*"019.dhm 天半²٣", "an ", "and "]) | st.text(max_size=1)))
def test_any_text_is_a_duration_or_is_refused(pieces):
    with suppress(InputError):
        assert parse_duration("".join(pieces)) >= 0


async def test_a_time_with_no_offset_takes_the_storys(seat):
    table = await seat(now="2026-06-22T14:30+08:00")
    await table.play("/time 1888-01-02 09:00", "Hi")
    assert '"time":"1888-01-02T09:00:00+08:00"' in await table.export()
