from datetime import UTC, datetime, timedelta

import pytest

from nbot.review.time_context import build_real_time_context, format_real_time_prompt_context

NOW = datetime(2026, 6, 22, tzinfo=UTC)
HOUR, DAY = 3600, 86400


@pytest.mark.parametrize(
    ("seconds", "level"),
    [
        (-90, "continuous"),
        (1799, "continuous"),
        (1800, "short_gap"),
        (6 * HOUR - 1, "short_gap"),
        (6 * HOUR, "same_day_gap"),
        (DAY - 1, "same_day_gap"),
        (DAY, "days"),
        (7 * DAY - 1, "days"),
        (7 * DAY, "long_absence"),
    ],
)
async def test_each_upper_bound_is_exclusive_here_and_in_a_story(table, seconds, level):
    context = build_real_time_context(NOW - timedelta(seconds=seconds), NOW)
    assert (context["continuity_level"], context["elapsed_seconds"]) == (level, max(0, seconds))
    later = (NOW + timedelta(seconds=seconds)).isoformat()
    events = await table.play(f"/time {NOW.isoformat()}", "Hi", f"/time {later}", "Hi")
    assert events.replies[0].continuity_level == level


@pytest.mark.parametrize("previous", [None, ""])
def test_no_previous_time_is_a_first_contact(previous):
    context = build_real_time_context(previous, "2026-06-22T00:00:00Z")
    assert (context["continuity_level"], context["elapsed_label"]) == ("first_contact", "初次记录")
    assert "上次互动时间" not in format_real_time_prompt_context(context)


def test_an_empty_context_formats_to_nothing_and_english_is_on_request():
    assert format_real_time_prompt_context({}) == ""
    context = build_real_time_context(NOW - timedelta(days=2), NOW, language="en")
    assert format_real_time_prompt_context(context, language="en").isascii()


async def test_only_a_real_clock_follows_real_time(table, monkeypatch):
    start = table.session.clock.now()
    monkeypatch.setattr("time.time", lambda: 4e9)
    assert table.session.clock.now() == start
    await table.play("/clock real", "Hi")
    monkeypatch.setattr("time.time", lambda: 4e9 + 2 * DAY)
    assert (await table.play("Hi")).replies[0].continuity_level == "days"
