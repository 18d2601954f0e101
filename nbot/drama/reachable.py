"""Finding the beats that nothing can reach. It errs towards thinking that something can."""

from nbot.story import conditions, effects
from nbot.story.conditions import COMPARISONS, Condition
from nbot.story.scene import Fact, PlotNode, Scene, Want

_RANGES = {"relation": (0, 100), "feeling": (0, 100), "share": (0, 1), "turn": (0, 10**9)}


def unreachable_beats(scene: Scene) -> list[str]:
    possible = _Possible(scene)
    while possible.grow():
        pass
    return [node.id for node in scene.plot if ("reached", node.id) not in possible.found]


class _Possible:
    """What could come to be true, grown until nothing more can be added."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._ids = scene, scene.ids
        self._always = {("knows", who, fact.id) for fact in scene.facts for who in fact.known_to}
        self.found: set[tuple[str, ...]] = set(self._always)

    def grow(self) -> bool:
        size = len(self.found)
        for fact in self._scene.facts:
            knowers = [w for w in self._ids.people.names if ("knows", w, fact.id) in self.found]
            breaks = bool(fact.breaks_when) and self._can_hold(fact.breaks_when)
            if any(breaks or fact.guard_of(who) < 1 for who in knowers):
                self.found |= {("knows", who, fact.id) for who in self._ids.people.names}
                self._play(fact)
        for want in self._scene.wants:
            if self._can_hold(want.yields_when):
                self.found.add(("won", want.id))
                self._play(want)
        for node in self._scene.plot:
            if ("reached", node.id) in self.found or self._can_hold(node.when):
                self.found.add(("reached", node.id))
                self._play(node)
        return len(self.found) > size

    def _play(self, row: Fact | Want | PlotNode) -> None:
        for effect in row.effects:
            name, named = effects.check(effect, self._ids, of_a_fact=True)
            if name == "tell":
                people = self._ids.people.names if named[0].startswith("$") else named[:1]
                self.found |= {("knows", who, named[1]) for who in people}
            elif name == "plot":
                beats = self._ids.beats if named == ("next",) else named
                self.found |= {("reached", beat) for beat in beats}

    def _can_hold(self, text: str) -> bool:
        return not text.strip() or self._can_be(conditions.parse(text, self._ids), True)

    def _can_be(self, condition: Condition, wanted: bool) -> bool:
        kind, parts = condition
        if kind == "not":
            return self._can_be(parts[0], not wanted)
        if kind in ("and", "or"):
            needs_all = (kind == "and") == wanted
            if needs_all and any(Condition("not", (part,)) in parts for part in parts):
                return False
            return (all if needs_all else any)(self._can_be(part, wanted) for part in parts)
        if kind in ("knows", "reached", "won"):
            return (kind, *parts) in self.found if wanted else (kind, *parts) not in self._always
        if kind in _RANGES:
            (low, high), (sign, bound) = _RANGES[kind], parts[-2:]
            tried = (low, high, min(high, max(low, bound)))
            return any(COMPARISONS[sign](value, bound) == wanted for value in tried)
        return True
