"""An analysis in plain words and in tables."""

from collections import Counter
from collections.abc import Iterator

from nbot.lab.analysis import Analysis, Tally
from nbot.lab.findings import DOMINANT, LONG_SILENCES, STARVED
from nbot.lab.quotes import Finding
from nbot.lab.tables import Table, bar
from nbot.language.phrases import Language, say, words
from nbot.language.text import one_line

OF_EACH_KIND, PAIRS_SHOWN = 2, 20
CLEAR_LEAD = 1.15
FEWEST_LINES, FEWEST_TOGETHER = 3, 20


def findings_in(analysis: Analysis) -> list[Finding]:
    found = [*_on_shares(analysis), *_on_pairs(analysis)]
    return found or [Finding(say("draft.even" if analysis.speakers else "lab.no_replies"), 1)]


def _finding(
    analysis: Analysis, key: str, weight: float, *quoted: str, **values: object
) -> Finding:
    quotes = [analysis.quotes[quoted]] if quoted in analysis.quotes else []
    return Finding(say(f"draft.{key}", **values), weight, quotes)


def _on_shares(analysis: Analysis) -> Iterator[Finding]:
    whole, names = analysis.whole, analysis.names
    heard: Counter[str] = Counter()
    fair: dict[str, float] = dict.fromkeys(analysis.people, 0)
    for company, count in whole.companies.items():
        for who in company & fair.keys():
            heard[who] += count
            fair[who] += count / len(company)
    for who in sorted(whole.lines, key=lambda who: -whole.share(who) - whole.word_share(who))[:1]:
        measure = max(whole.share, whole.word_share, key=lambda of: of(who))
        runner_up = max(map(measure, fair.keys() - {who}), default=1)
        if measure(who) >= max(min(0.65, DOMINANT / len(fair)), CLEAR_LEAD * runner_up):
            shares = {"lines": whole.share(who), "words": whole.word_share(who)}
            yield _finding(analysis, "dominates", 5, "line", who, name=names[who], **shares)
    starved = [
        w for w in fair if heard[w] >= FEWEST_TOGETHER and whole.lines[w] <= STARVED * fair[w]
    ]
    for who in sorted(starved, key=lambda who: whole.lines[who] - fair[who])[:OF_EACH_KIND]:
        share = whole.lines[who] / heard[who]
        yield _finding(analysis, "starved", 4, "line", who, name=names[who], share=share)
    for who, count in whole.longest_silence.most_common(OF_EACH_KIND):
        if count >= min(LONG_SILENCES) and who in names:
            yield _finding(analysis, "silent", 1, name=names[who], count=count)


def _on_pairs(analysis: Analysis) -> Iterator[Finding]:
    whole, names = analysis.whole, analysis.names
    for key, counts in (("hostile", whole.hostile), ("warm", whole.warm)):
        for (a, b), count in counts.most_common(OF_EACH_KIND):
            if count >= FEWEST_LINES:
                total = max(count, whole.answers[a, b])
                pair = {"a": names[a], "b": names[b], "count": count, "total": total}
                yield _finding(analysis, f"is_{key}", 2 + count / total, key, a, b, **pair)
    for (a, b), count in whole.strangers().most_common(OF_EACH_KIND):
        if count >= FEWEST_TOGETHER:
            yield _finding(analysis, "never", 2, a=names[a], b=names[b], count=count)
    about, to = (Counter(b for _, b in each.elements()) for each in (whole.mentions, whole.answers))
    for who, more in (about - to).most_common(OF_EACH_KIND):
        if more >= FEWEST_LINES:
            counts_of = {"name": names[who], "about": about[who], "to": to[who]}
            yield _finding(analysis, "talked_about", 3, "about", who, **counts_of)


def tables_of(analysis: Analysis, language: Language) -> list[Table]:
    def labels(*keys: str) -> list[str]:
        return [key and words(language, key) for key in keys]

    whole, names = analysis.whole, analysis.names
    speaking = [
        [
            names[who],
            str(whole.lines[who]),
            f"{whole.share(who):.0%}",
            bar(whole.share(who)),
            f"{whole.words[who]} ({whole.word_share(who):.0%})",
            str(whole.longest_silence[who]),
        ]
        for who in sorted(analysis.people, key=lambda who: -whole.lines[who])
    ]
    counts = (whole.answers, whole.mentions, whole.warm, whole.hostile)
    pairs = [
        [f"{names[a]} → {names[b]}", *(str(each[a, b]) for each in counts)]
        for (a, b), _ in (whole.answers + whole.mentions).most_common(PAIRS_SHOWN)
    ]
    scenes = [_scene_row(each, names) for each in analysis.scenes if each.lines]
    found = [
        (
            (
                "lab.speaking",
                "lab.character",
                "draft.lines",
                "lab.share",
                "",
                "draft.words",
                "lab.silence",
            ),
            speaking,
        ),
        (
            ("draft.pairs", "lab.pair", "draft.to", "draft.about", "draft.warm", "draft.hostile"),
            pairs,
        ),
        (
            (
                "draft.scenes",
                "draft.scene",
                "draft.lines",
                "draft.leads",
                "draft.quietest",
                "draft.warm",
                "draft.hostile",
            ),
            scenes if scenes[1:] else [],
        ),
    ]
    return [
        Table(words(language, title), labels(*header), rows)
        for (title, *header), rows in found
        if rows
    ]


def _scene_row(scene: Tally, names: dict[str, str]) -> list[str]:
    ranked = [f"{names[who]} {scene.share(who):.0%}" for who, _ in scene.lines.most_common()]
    totals = (scene.lines, scene.warm, scene.hostile)
    lines, *stances = (str(each.total()) for each in totals)
    return [one_line(scene.title, 40), lines, ranked[0], ranked[-1], *stances]
