from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from nbot.lab.happenings import Happenings
from nbot.lab.rehearsal import Variant
from nbot.lab.summary import Summary
from tests.support.table import objects, scene_with


@pytest.fixture
def simulate(nbot):
    def variants(*flags, script="/go 30"):
        result = nbot("simulate", "--json", "--runs", 12, "--workers", 1, *flags, script=script)
        assert result.status == 0, result.err
        return objects(result.out)[0]["variants"]

    return variants


def test_results_are_the_same_for_any_number_of_workers(simulate):
    flags = ("--strategy", "natural", "--strategy", "random", "--what-if", "/mute tom")
    alone = simulate(*flags)
    assert simulate(*flags, "--workers", 3) == alone
    assert [each["strategy"] for each in alone] == ["natural"] * 2 + ["random"] * 2


def test_a_run_can_be_opened_by_its_seed_and_matches_its_figures(simulate, nbot):
    (variant,) = simulate("--runs", 1, "--seed", 7, "--save", "run.nbot")
    rows = objects(nbot("export", "run.nbot").out)
    assert rows[-1] == objects(nbot("run", "--json", "--seed", 7, script="/go 30").out)[-1]
    speakers = [row["speaker"] for row in rows if row.get("role") == "character"]
    shares = {who: round(n / len(speakers), 4) for who, n in Counter(speakers).items()}
    assert variant["share"] == shares
    silences = "".join("|" if who == "tom" else "." for who in speakers).split("|")
    assert variant["longest_silence"]["tom"] == max(map(len, silences))


def test_a_what_if_that_changes_nothing_never_diverges(simulate):
    _, changed = simulate("--what-if", "/relation mara tom trust +0")
    assert set(changed["first_divergence"].values()) == {None}
    assert changed["differences"] == []


def test_a_real_change_differs_beyond_noise(simulate):
    _, changed = simulate("--what-if", "/mute tom")
    assert None not in changed["first_divergence"].values()
    assert any("share of Tom Reed goes from" in each for each in changed["findings"])


def test_the_findings_name_who_is_starved_and_why(simulate, write):
    scene = write(
        "s.toml",
        scene_with("Ann", "Bob", "Cy", speaker_strategy="natural", more="talkativeness = 0"),
    )
    findings = "\n".join(simulate(scene)[0]["findings"])
    assert "Cy never speaks" in findings
    assert "talkativeness 0" in findings
    assert "Cy is silent for 20 lines or more in 100% of runs" in findings


def test_rehearsing_from_a_save_leaves_it_as_it_was(simulate, nbot):
    nbot("run", "--save", "s.nbot", script="/go 5\n/mute mara")
    before = Path("s.nbot").read_bytes()
    assert simulate("s.nbot")[0]["share"]["mara"] == 0
    assert Path("s.nbot").read_bytes() == before


def test_the_report_is_one_offline_page_with_charts(nbot, write):
    scene = write("s.toml", scene_with("<script>", "Bob"))
    out = nbot(
        "simulate", scene, "--runs", 3, "--workers", 1, "--report", "r.html", script="/go 9"
    ).out
    page = Path("r.html").read_text("utf-8")
    assert page.count('src="data:image/svg+xml') >= 3
    assert "<script" not in page
    assert "http:" not in page
    assert "does not judge prose" in page
    assert "Who answers whom" in out


def test_a_wrong_what_if_is_refused(nbot):
    status, _, err = nbot("simulate", "--what-if", "/mute tim", script="/go")
    assert (status, '--what-if: Unknown character "tim"' in err) == (2, True)


def test_a_relation_that_a_what_if_holds_at_zero_is_among_the_differences(simulate, write):
    rivals = '[[relations]]\nbetween = ["ann", "bob"]\nrivalry = 70\n'
    scene = write("s.toml", scene_with("Ann", "Bob") + rivals)
    _, changed = simulate(scene, "--what-if", "/relation ann bob rivalry 0")
    assert ["ann", "bob", "rivalry"] in [each["subject"] for each in changed["differences"]]


def test_talkativeness_can_be_the_what_if(simulate):
    usual, changed = simulate("--what-if", "/talkativeness tom 0")
    assert changed["share"]["tom"] < 0.02 < 0.2 < usual["share"]["tom"]


@pytest.mark.parametrize(("steps", "reported"), [([0, 0, 1, 2, 3], False), ([1, 1, 1, 2, 3], True)])
def test_a_difference_counts_only_beyond_three_standard_errors(steps, reported):
    def summary(silences, baseline=None):
        runs = [
            SimpleNamespace(
                names={"a": "A"},
                relations={},
                share=len,
                longest_silence={"a": n},
                turns=[],
                happenings=Happenings(),
            )
            for n in silences
        ]
        return Summary(Variant("natural", ()), range(5), runs, baseline)

    assert bool(summary(steps, summary([0] * 5)).differences) is reported


def test_a_what_if_without_its_slash_is_refused(nbot):
    assert "starts with a slash" in nbot("simulate", "--what-if", "mute tom", script="/go").err


def test_findings_lead_with_the_largest_difference_and_leave_out_the_writers_own_input(nbot):
    script = "/feel tom mara affection +30\n/go 30\n/expect says tom walrus"
    flags = ("--json", "--runs", 8, "--workers", 1, "--what-if", "/mute tom")
    findings = objects(nbot("simulate", *flags, script=script).out)[0]["variants"][1]["findings"]
    assert "now gets out in 0% of runs" in findings[1]  # Only Tom could have told it.
    shares = [each for each in findings if each.startswith("The share of")]
    assert shares[0].startswith("The share of Tom Reed goes from")
    assert not any("longest silence of Tom" in each for each in findings)
    assert not any("one-sided" in each or "not called on" in each for each in findings)
    assert "script.txt:3: expected says tom walrus" in findings[-1]
