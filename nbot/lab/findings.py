"""A summary in plain words, with what matters first."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator

from nbot.lab.happenings import Rate
from nbot.lab.summary import FEWEST_RUNS, Difference, Summary
from nbot.language.phrases import Phrase, say

LONG_SILENCES = (50, 20, 10)
OFTEN = 0.25
DOMINANT, STARVED = 1.5, 0.5
"""Times an even share."""
FEWEST_LINES_EACH = 4
NOTABLE_DRIFT = 10
FEELINGS_SHOWN = 3
_WORTH_TELLING = {"share": 0.02, "longest_silence": 2, "relation": 3, "familiarity": 10}
_WORTH_TELLING |= dict.fromkeys(("fact", "beat", "want"), 0.05)
# What speaks for someone, or only restates that they are silent, is no cause.
_NOT_CAUSES = frozenset(
    f"why.{name}"
    for name in """spoke_last also_this_turn not_heard nothing_special activity addressed duet fond
    addressed_earlier asked_question before_last exchanges talked_about third_last talkative
    provoked plot_needs something_to_say""".split()  # noqa: SIM905
)


def findings_of(summary: Summary) -> list[Phrase]:
    found = [*_on_what_if(summary)] if summary.baseline else []
    found += _on_the_drama(summary)
    found += [*_on_speaking(summary), *_on_relations(summary)] or [say("lab.balanced")]
    found += _on_feelings(summary)
    if failures := [run.first_failure for run in summary.runs if run.first_failure]:
        found.append(say("lab.failures", count=len(failures), problem=failures[0]))
    return found


def _on_the_drama(summary: Summary) -> Iterator[Phrase]:
    outcomes, is_one_run = summary.outcomes, len(summary.runs) == 1

    def told(kind: str, name: str, rate: Rate) -> Phrase:
        how = "never" if not rate.share else "once" if is_one_run else "often"
        return say(f"lab.{kind}_{how}", name=name, **rate._asdict())

    for fact, rate in outcomes.facts.items():
        yield told("fact", fact, rate)
        for route in outcomes.routes(fact)[: 0 if is_one_run else 1]:
            path = " → ".join(summary.names.get(who, who) for who in route.path)
            yield say("lab.route", path=path, share=route.share, seed=route.seed)
    for beat, rate in outcomes.beats.items():
        if beat in outcomes.first.self_firing:
            yield told("beat", outcomes.first.labels["beats", beat], rate)
    for want, rate in outcomes.wants.items():
        yield told("want", outcomes.first.labels["wants", want], rate)
    for (line, check), rate in outcomes.checks.items():
        key = "never" if not rate.share else "always" if rate.share == 1 else "often"
        yield say(f"lab.check_{key}", line=line, name=check, **rate._asdict())


def _on_speaking(summary: Summary) -> Iterator[Phrase]:
    runs = summary.runs
    if (lines := sum(run.lines.total() for run in runs)) < FEWEST_LINES_EACH * len(summary.share):
        yield say("lab.too_few_lines" if lines else "lab.no_replies")
        return
    for who, share in summary.share.items():
        name, even = summary.names[who], 1 / len(summary.share)
        if share.mean >= DOMINANT * even:
            rule = _commonest(who, (run.rules for run in runs)) or "forced"
            yield say("lab.dominates", name=name, share=share.mean, rule=say(f"rule.{rule}"))
        elif share.mean <= STARVED * even:
            yield say("lab.starved" if share.mean else "lab.never", name=name, share=share.mean)
            if key := _commonest(who, (run.passed_over for run in runs)):
                reason = say(key, weight="…", score="…", place="…")
                yield say("lab.cause", name=name, reason=reason)
        yield from _on_silence(summary, who)


def _on_silence(summary: Summary, who: str) -> Iterator[Phrase]:
    runs = dict(zip(summary.seeds, summary.runs, strict=True))
    for length in LONG_SILENCES:
        seeds = [seed for seed, run in runs.items() if run.longest_silence[who] >= length]
        if (odds := len(seeds) / len(runs)) >= OFTEN and length >= 2 * len(summary.share):
            key = "lab.silent" if len(runs) > 1 else "lab.silent_here"
            yield say(key, name=summary.names[who], lines=length, odds=odds, seed=seeds[0])
            return


def _on_relations(summary: Summary) -> Iterator[Phrase]:
    for cell in summary.drifts()[:3]:
        before, after = summary.relations[cell][0].mean, summary.relations[cell][-1].mean
        if abs(after - before) >= NOTABLE_DRIFT and cell[2] != "familiarity":
            pair, dimension = summary.pair(cell), say(f"relation.{cell[2]}")
            yield say("lab.drift", pair=pair, dimension=dimension, before=before, after=after)


def _on_feelings(summary: Summary) -> Iterator[Phrase]:
    """Those that every run ends with."""
    first, *others = (run.offsets.items() for run in summary.runs)
    lasting = [item for item in first if all(item in each for each in others)]
    strongest = sorted(lasting, key=lambda item: -abs(item[1]))
    for (who, about, dimension), offset in strongest[:FEELINGS_SHOWN]:
        a, b = summary.names[who], summary.names[about]
        yield say("lab.one_sided", a=a, b=b, dimension=say(f"relation.{dimension}"), offset=offset)


def _on_what_if(summary: Summary) -> Iterator[Phrase]:
    count = len(summary.runs)
    if turns := {seed: turn for seed, turn in summary.divergence.items() if turn is not None}:
        seed, typical = min(turns, key=turns.__getitem__), statistics.median_low(turns.values())
        earliest = {"seed": seed, "turn": turns[seed]}
        yield say("lab.diverges", count=len(turns), runs=count, typical=typical, **earliest)
    else:
        yield say("lab.never_diverges")
    if not summary.differences:
        yield say("lab.only_noise" if count >= FEWEST_RUNS else "lab.too_few_runs")
    telling = [each for each in summary.differences if _weight(each, summary) >= 1]
    for measure, subject, before, after in sorted(telling, key=lambda d: -_weight(d, summary)):
        about: dict[str, object] = {"name": summary.names.get(subject[0], subject[0])}
        if measure in ("fact", "beat", "want"):
            about = {
                "name": summary.outcomes.first.labels.get((f"{measure}s", subject[0]), subject[0])
            }
        if measure == "relation":
            about = {"pair": summary.pair(subject), "dimension": say(f"relation.{subject[2]}")}
        yield say(f"lab.differs_{measure}", before=before, after=after, **about)
    if small := len(summary.differences) - len(telling):
        yield say("lab.small_differences", count=small)


def _weight(difference: Difference, summary: Summary) -> float:
    measure, subject, before, after = difference
    if measure == "longest_silence" and not summary.share[subject[0]].mean:
        return 0  # Their share of nothing says it all.
    kind = "familiarity" if subject[2:] == ("familiarity",) else measure
    return abs(after - before) / _WORTH_TELLING[kind]


def _commonest(who: str, counts: Iterable[Counter[tuple[str, str]]]) -> str:
    total: Counter[str] = Counter()
    for each in counts:
        total.update({key: n for (owner, key), n in each.items() if owner == who})
    return max(sorted(total.keys() - _NOT_CAUSES), key=total.__getitem__, default="")
