"""The examples of the three specification pages, at their import paths."""

import ast
import re

import pytest

from nbot.group import GroupConfig, GroupManager
from nbot.group.scheduler import SpeakerScheduler
from nbot.review.time_context import (
    _elapsed_label,
    build_current_real_time_context,
    build_real_time_context,
    format_real_time_prompt_context,
)

CAST = ["char_a", "char_b", "char_c"]
PROFILES = {
    "char_a": {"name": "小明", "description": "咖啡师", "personality": "开朗"},
    "char_b": {"name": "小红", "description": "常客", "personality": "安静"},
    "char_c": {"name": "老王", "description": "店主", "personality": "唠叨"},
}


@pytest.fixture
def group():
    return GroupManager.instance().create_group("咖啡馆闲聊", CAST, narrator_id="char_a")


def examples_in(page):
    """Each code block: from a line that says `python`, as many lines as are Python."""
    for block in re.split(r"(?m)^python *$", page)[1:]:
        # The pages' text runs straight on from a block's last bracket.
        lines = re.sub(r"(?m)(?<=[)])(?=\| |InterChar|每次)", "\n", block).strip().split("\n")
        found = ""
        for count in range(1, len(lines) + 1):
            try:
                statements = ast.parse(code := "\n".join(lines[:count])).body
            except SyntaxError:
                continue
            last = statements[-1] if statements else None
            if isinstance(last, ast.Expr) and (
                not isinstance(last.value, ast.Call) or not ast.unparse(last.value.func).isascii()
            ):
                break
            if lines[count - 1].strip() in ("parse_mentions()", "should_respond()"):
                break
            if re.fullmatch(r"\w+\(\)\s*", lines[count - 1]):  # The next heading.
                break
            found = code
        yield found


def test_every_example_on_the_pages_runs_as_written(shared):
    names = {
        "user_message": "@小红 你好",
        "message": "@char_a 在吗",
        "group_context": {"character_profiles": PROFILES},
        "profiles": PROFILES,
        "character_profiles": PROFILES,
        "char_a_profile": {"system_prompt": "你是小明。"},
        "char_a": "char_a",
        "char_b": "char_b",
    }
    ran = 0
    for page in ("group-models", "speaker-scheduler", "time-context"):
        for code in examples_in((shared / f"spec/{page}.zh.txt").read_text("utf-8")):
            if code.startswith("{"):  # A result, not a call.
                continue
            exec(code or "pass", names)
            names["conversation"] = names.get("group")
            ran += bool(code)
    assert ran == 19
    assert names["next_speaker"] == "char_b"
    assert names["mentions"] == ["char_b", "char_c"]
    assert names["should"] is True
    assert names["relation"].affection == 10
    assert names["text"].startswith("## real_time.continuity")


def test_the_configuration_has_the_specified_defaults():
    assert GroupConfig().to_dict() == {
        "speaker_strategy": "mention",
        "max_chars_per_turn": 800,
        "allow_character_cross_talk": True,
        "shared_memory": True,
        "token_budget": 4000,
        "auto_narrate": True,
        "narrate_interval": 3,
        "cross_talk_max_mentions": 5,
        "round_robin_mode": "async",
    }


def test_a_new_group_has_an_id_and_a_relation_for_every_pair(group):
    assert re.fullmatch("gc_[0-9a-f]{12}", group.group_id)
    assert list(group.relations) == ["char_a::char_b", "char_a::char_c", "char_b::char_c"]
    assert group.get_relation("char_b", "char_a") is group.get_relation("char_a", "char_b")
    assert [row["trust"] for row in group.get_relation_matrix()] == [0, 0, 0]
    group.advance_turn()
    assert group.turn_count == 1


def test_an_update_is_recorded_in_the_history(group):
    relation = group.get_relation("char_a", "char_b")
    relation.affection = 50
    relation.update("affection", 10, "一起经历了冒险")
    (record,) = relation.history
    assert record.pop("ts") > 0
    assert record == {
        "dimension": "affection",
        "delta": 10,
        "old": 50,
        "new": 60,
        "reason": "一起经历了冒险",
    }


def test_the_system_prompt_has_its_five_parts(group):
    group.get_relation("char_a", "char_b").update("trust", 40)
    prompt = SpeakerScheduler.instance().build_group_system_prompt(
        conversation=group,
        character_profiles=PROFILES,
        speaker_id="char_a",
        full_profile={"basic_info": "二十岁", "rules": "不说谎"},
    )
    for part in ("咖啡馆闲聊", "老王: 店主 唠叨", "二十岁", "不说谎", "小明 ↔ 小红: 信任 40", "@"):
        assert part in prompt
    assert "好感" not in prompt
    assert "小明 ↔ 老王" not in prompt


def test_a_system_prompt_of_its_own_replaces_the_cards_fields(group):
    profile = {"system_prompt": "Be brief.", "basic_info": "unused"}
    prompt = SpeakerScheduler().build_group_system_prompt(
        group, PROFILES, "char_a", profile, language="en"
    )
    assert "Be brief." in prompt
    assert "unused" not in prompt
    assert "## Rules" in prompt


def test_the_time_context_and_its_prompt_block_match_to_the_letter():
    context = build_real_time_context(
        previous_turn_time="2026-06-20T10:00:00+08:00", current_time="2026-06-22T14:30:00+08:00"
    )
    hint = "现实中已经过去2天4小时；角色应意识到隔了几天，可体现等待、生活延续或重新见面的感觉。"
    assert context == {
        "current_time": "2026-06-22T14:30:00+08:00",
        "previous_turn_time": "2026-06-20T10:00:00+08:00",
        "elapsed_seconds": 189000,  # The page's 188600 is a slip.
        "elapsed_label": "2天4小时",
        "continuity_level": "days",
        "roleplay_hint": hint,
    }
    assert format_real_time_prompt_context(context).split("\n") == [
        "## real_time.continuity",
        "当前现实时间: 2026-06-22T14:30:00+08:00",
        "上次互动时间: 2026-06-20T10:00:00+08:00",
        "现实时间间隔: 2天4小时",
        "连续性等级: days",
        f"角色扮演提示: {hint}",
        "把现实时间流逝当作角色生活连续性的一部分；可以体现等待、日常延续、重新见面的感觉。",
        "不要编造未经用户确认的具体离线经历、事件或承诺。",
    ]


@pytest.mark.parametrize(
    ("previous", "hint"),
    [
        (None, "这是第一次可用的现实时间记录；不要假装已经知道之前离线时发生的事。"),
        ("2026-06-20T11:59", "现实中几乎没有间隔；把这轮当作连续对话自然承接。"),
        ("2026-06-20T10:00", "现实中已经过去2小时；可轻微承认时间流逝，但不要夸大成久别。"),
        ("2026-06-20T04:00", "现实中已经过去8小时；角色可以像在同一天稍后再次见面一样回应。"),
        (
            "2026-06-10T12:00",
            "现实中已经过去10天；角色应把这当作较长分别后的再次互动，但不要编造未经确认的具体经历。",
        ),
    ],
)
def test_each_level_has_its_hint(previous, hint):
    assert build_real_time_context(previous, "2026-06-20T12:00")["roleplay_hint"] == hint


@pytest.mark.parametrize(
    ("seconds", "label"),
    [
        (-5, "刚刚"),
        (59, "刚刚"),
        (60, "1分钟"),
        (3599, "59分钟"),
        (3600, "1小时"),
        (86399, "23小时"),
        (86400, "1天"),
        (90000, "1天1小时"),
    ],
)
def test_elapsed_labels(seconds, label):
    assert _elapsed_label(seconds) == label


def test_the_current_context_measures_up_to_now():
    context = build_current_real_time_context(previous_turn_time="2020-06-20T10:00:00+08:00")
    assert context["continuity_level"] == "long_absence"
