"""The strategies, as one table. Each fills the queue for a turn."""

from collections import Counter
from collections.abc import Callable

from nbot.group import natural
from nbot.group.floor import Floor
from nbot.language.names import USER
from nbot.language.phrases import say
from nbot.world import levels
from nbot.world.engine import get_world_engine
from nbot.world.levels import Verdict, explain
from nbot.world.situation import Candidate, Choice, Why

NAME_POINTS = 10


def _round_robin(floor: Floor) -> list[Choice]:
    order = floor.situation.rotation(floor.situation.candidates)
    return [
        Choice(who, Why("round_robin", 1.0, say("why.place_in_round", place=place)))
        for place, who in enumerate(order, start=1)
    ]


def _everyone_mentioned(floor: Floor, confidence: float) -> list[Choice]:
    situation = floor.situation
    mentioned = situation.among_candidates(situation.roster.mentioned(situation.message))
    others = tuple(
        Candidate(who, 0.0, (say("why.not_mentioned"),))
        for who in situation.candidates
        if who not in mentioned
    )
    why = Why("mention", confidence, say("why.mentioned"), others)
    return [Choice(who, why) for who in mentioned]


def _mention(floor: Floor) -> list[Choice]:
    first = floor.situation.candidates[0]
    verdict = Verdict(first, say("why.first_in_cast"), lambda _: say("why.not_mentioned"))
    return _everyone_mentioned(floor, 1.0) or [explain("mention", 1.0, verdict, floor.situation)]


def _random(floor: Floor) -> list[Choice]:
    candidates = floor.situation.candidates
    chosen, odds = floor.rng.choice(candidates), 1 / len(candidates)
    others = tuple(
        Candidate(who, odds, (say("why.not_drawn"),)) for who in candidates if who != chosen
    )
    return [Choice(chosen, Why("random", odds, say("why.drawn"), others))]


def _relevance(floor: Floor) -> list[Choice]:
    situation = floor.situation
    names = Counter(hit.who for hit in situation.roster.scan(situation.message))
    scores = {who: float(NAME_POINTS * names[who]) for who in situation.candidates}
    for relation in floor.group.relations.values():
        for who, other in ((relation.char_a, relation.char_b), (relation.char_b, relation.char_a)):
            if who in scores:
                scores[who] += 0.05 * floor.feeling(who, other, "affection")
                scores[who] += 0.03 * floor.feeling(who, other, "familiarity")
    best = max(scores, key=lambda who: (round(scores[who], 6), who != situation.last_speaker))
    verdict = Verdict(
        best,
        say("why.highest_score", score=round(scores[best], 1)),
        lambda who: say("why.score", score=round(scores[who], 1)),
    )
    total = sum(scores.values())
    confidence = scores[best] / total if total else 1 / len(scores)
    return [explain("relevance", confidence, verdict, situation)]


def _narrator_driven(floor: Floor) -> list[Choice]:
    candidates, narrator = floor.situation.candidates, floor.group.narrator_id
    if narrator is not None and narrator in candidates:
        verdict = Verdict(narrator, say("why.is_narrator"), lambda _: say("why.not_narrator"))
    else:
        verdict = Verdict(candidates[0], say("why.no_narrator"), lambda _: say("why.later_in_turn"))
    return [explain("narrator_driven", 1.0, verdict, floor.situation)]


def _world_engine(floor: Floor) -> list[Choice]:
    if mentioned := _everyone_mentioned(floor, levels.LEVELS[0][1]):
        return mentioned
    writer = floor.writer or USER
    bonds = {
        who: levels.bond(
            *(floor.feeling(who, writer, name) for name in ("affection", "trust", "familiarity"))
        )
        for who in floor.situation.candidates
    }
    return [get_world_engine().choose(floor.situation, bonds)]


_STRATEGIES: dict[str, Callable[[Floor], list[Choice]]] = {
    "round_robin": _round_robin,
    "mention": _mention,
    "random": _random,
    "relevance": _relevance,
    "narrator_driven": _narrator_driven,
    "world_engine": _world_engine,
    "natural": natural.plan,
}


def plan(floor: Floor) -> list[Choice]:
    if not floor.situation.candidates:
        return []
    return _STRATEGIES[floor.group.config.speaker_strategy](floor)


def rank(floor: Floor) -> list[Candidate]:
    """Every candidate with the chance of speaking first, best first."""
    if not floor.situation.candidates:
        return []
    strategy = floor.group.config.speaker_strategy
    if strategy == "natural":
        return natural.rank(floor)
    if strategy == "random":
        odds = 1 / len(floor.situation.candidates)
        return [Candidate(who, odds, (say("why.drawn"),)) for who in floor.situation.candidates]
    first, *later = plan(floor)
    queued = [Candidate(who, 0.0, (why.detail,)) for who, why in later]
    return [Candidate(first.speaker, 1.0, (first.why.detail,)), *queued, *first.why.others]
