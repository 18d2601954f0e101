"""A summary in plain words, with what matters first."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator

from nbot.lab.happenings import Rate
from nbot.lab.quotes import Finding
from nbot.lab.summary import FEWEST_RUNS, Difference, Summary
from nbot.language.phrases import Phrase, say

LONG_SILENCES = (50, 20, 10)
OFTEN = 0.25
DOMINANT, STARVED = 1.5, 0.5
"""Times an even share."""
FEWEST_LINES_EACH = 4
NOTABLE_DRIFT = 10
EXTREMES = 4
"""So many of those who speak most are told of, and so many of those who speak least."""
_WORTH_TELLING = {"share": 0.02, "longest_silence": 2, "relation": 3, "familiarity": 10}
_WORTH_TELLING |= dict.fromkeys(("fact", "beat", "want"), 0.05)
# What speaks for someone, or only restates that they are silent, is no cause.
_NOT_CAUSES = frozenset(
    f"why.{name}"
    for name in """spoke_last also_this_turn not_heard nothing_special activity addressed duet fond
    addressed_earlier asked_question before_last exchanges talked_about third_last talkative
    provoked plot_needs something_to_say not_called""".split()  # noqa: SIM905
)


def findings_of(summary: Summary) -> list[Phrase]:
    return [finding.phrase for finding in weighed_findings(summary)]


def weighed_findings(summary: Summary) -> list[Finding]:
    found = [*_on_what_if(summary)] if summary.baseline else []
    found += _on_the_drama(summary)
    found += [*_on_speaking(summary), *_on_relations(summary)] or [
        Finding(say("lab.balanced"), 0.1)
    ]
    if failures := failures_in(summary):
        found.append(Finding(failures, 9))
    return found


def failures_in(summary: Summary) -> Phrase | None:
    runs = zip(summary.seeds, summary.runs, strict=True)
    if not (failed := [(seed, run.first_failure) for seed, run in runs if run.first_failure]):
        return None
    seed, problem = failed[0]
    return say(
        "lab.failures", count=len(failed), runs=len(summary.runs), seed=seed, problem=problem
    )


def _shown(
    summary: Summary, phrase: Phrase, weight: float, seed: int | None, *about: str
) -> Finding:
    """With that run's lines about it."""
    run = None if seed is None else summary.runs[summary.seeds.index(seed)]
    return Finding(phrase, weight, run.quotes.get(about, ()) if run else (), seed)


def _on_the_drama(summary: Summary) -> Iterator[Finding]:
    outcomes, is_one_run = summary.outcomes, len(summary.runs) == 1

    def told(kind: str, key: str, name: str, rate: Rate, weight: float) -> Finding:
        """What may go either way is news. What always happens is what the writer wrote."""
        how = "never" if not rate.share else "once" if is_one_run else "often"
        weight += 4 * rate.share * (1 - rate.share) if rate.share < 1 else -2
        phrase = say(f"lab.{kind}_{how}", name=name, **rate._asdict())
        return _shown(summary, phrase, max(0, weight), rate.seed, kind, key)

    for fact, rate in outcomes.facts.items():
        yield told("fact", fact, fact, rate, 2.5)
        for route in outcomes.routes(fact)[: 0 if is_one_run else 1]:
            path = " → ".join(map(summary.name_of, route.path))
            if route.path[1:]:  # Whoever has it from /tell has it from nobody.
                yield Finding(say("lab.route", path=path, share=route.share, seed=route.seed))
    for beat, rate in outcomes.beats.items():
        if beat in outcomes.first.self_firing:
            weight = 3 if beat in outcomes.first.endings else 2
            yield told("beat", beat, outcomes.first.labels["beats", beat], rate, weight)
    for want, rate in outcomes.wants.items():
        yield told("want", want, outcomes.first.labels["wants", want], rate, 2)
    for (line, check), rate in outcomes.checks.items():
        key = "never" if not rate.share else "always" if rate.share == 1 else "often"
        yield Finding(
            say(f"lab.check_{key}", line=line, name=check, **rate._asdict()), 4, (), rate.seed
        )


def _on_speaking(summary: Summary) -> Iterator[Finding]:
    runs, shares = summary.runs, summary.share
    if (lines := sum(run.lines.total() for run in runs)) < FEWEST_LINES_EACH * len(shares):
        yield Finding(say("lab.too_few_lines" if lines else "lab.no_replies"), 1)
        return
    ranked = sorted(shares, key=lambda who: shares[who].mean)
    for who in (each for each in shares if each in (*ranked[:EXTREMES], *ranked[-EXTREMES:])):
        name, even, share = summary.names[who], 1 / len(shares), shares[who].mean
        seed = _typical_seed(summary, [run.share(who) for run in runs])
        if share >= DOMINANT * even:
            rule = _commonest(who, (run.rules for run in runs))
            key = "lab.dominates" if rule else "lab.dominates_as_written"
            phrase = say(key, name=name, share=share, rule=say(f"rule.{rule}") if rule else "")
            yield _shown(summary, phrase, 3.3, seed, "line", who)
        elif share <= STARVED * even:
            phrase = say("lab.starved" if share else "lab.never", name=name, share=share)
            yield _shown(summary, phrase, 3.4, seed, "line", who)
            if key := _commonest(who, (run.passed_over for run in runs)):
                reason = say(key, weight="…", score="…", place="…")
                yield Finding(say("lab.cause", name=name, reason=reason))
        yield from _on_silence(summary, who)


def _typical_seed(summary: Summary, figures: list[float]) -> int:
    return summary.seeds[figures.index(statistics.median_low(figures))]


def _on_silence(summary: Summary, who: str) -> Iterator[Finding]:
    runs = dict(zip(summary.seeds, summary.runs, strict=True))
    for length in LONG_SILENCES:
        seeds = [seed for seed, run in runs.items() if run.longest_silence[who] >= length]
        if (odds := len(seeds) / len(runs)) >= OFTEN and length >= 2 * len(summary.share):
            key = "lab.silent" if len(runs) > 1 else "lab.silent_here"
            phrase = say(key, name=summary.names[who], lines=length, odds=odds, seed=seeds[0])
            yield Finding(phrase, odds, (), seeds[0])
            return


def _on_relations(summary: Summary) -> Iterator[Finding]:
    for cell in summary.drifts()[:3]:
        before, after = summary.relations[cell][0].mean, summary.relations[cell][-1].mean
        if abs(after - before) >= NOTABLE_DRIFT and cell[2] != "familiarity":
            pair, dimension = summary.pair(cell), say(f"relation.{cell[2]}")
            phrase = say("lab.drift", pair=pair, dimension=dimension, before=before, after=after)
            seed = _typical_seed(
                summary, [run.relations.get(cell, [0])[-1] for run in summary.runs]
            )
            way = "up" if after > before else "down"
            yield _shown(summary, phrase, abs(after - before) / NOTABLE_DRIFT, seed, *cell, way)


def _on_what_if(summary: Summary) -> Iterator[Finding]:
    count = len(summary.runs)
    if turns := {seed: turn for seed, turn in summary.divergence.items() if turn is not None}:
        seed, typical = min(turns, key=turns.__getitem__), statistics.median_low(turns.values())
        earliest = {"seed": seed, "turn": turns[seed]}
        yield Finding(
            say("lab.diverges", count=len(turns), runs=count, typical=typical, **earliest)
        )
    else:
        yield Finding(say("lab.never_diverges"), 8)
    if not summary.differences:
        yield Finding(say("lab.only_noise" if count >= FEWEST_RUNS else "lab.too_few_runs"), 7)
    telling = [each for each in summary.differences if _weight(each, summary) >= 1]
    for measure, subject, before, after in sorted(telling, key=lambda d: -_weight(d, summary)):
        about: dict[str, object] = {"name": summary.names.get(subject[0], subject[0])}
        if measure in ("fact", "beat", "want"):
            about = {
                "name": summary.outcomes.first.labels.get((f"{measure}s", subject[0]), subject[0])
            }
        if measure == "relation":
            about = {"pair": summary.pair(subject), "dimension": say(f"relation.{subject[2]}")}
        phrase = say(f"lab.differs_{measure}", before=before, after=after, **about)
        rates = {
            "fact": summary.outcomes.facts,
            "beat": summary.outcomes.beats,
            "want": summary.outcomes.wants,
        }
        if measure in rates:
            yield _shown(summary, phrase, 7, rates[measure][subject[0]].seed, measure, subject[0])
        else:
            yield Finding(phrase, 2 if measure == "relation" else 5)
    if small := len(summary.differences) - len(telling):
        yield Finding(say("lab.small_differences", count=small))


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
