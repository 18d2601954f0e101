"""The sidebar's panels that only show: relations, plot and time."""

from itertools import combinations

from rich.cells import cell_len
from textual.content import Content
from textual.widget import Widget

from nbot.group.models import DIMENSIONS
from nbot.language.clock import MINUTE, elapsed_phrase, wall_label
from nbot.language.names import USER
from nbot.language.phrases import Phrase
from nbot.review.time_context import continuity_level
from nbot.session.spoilers import beats_shown, hides_effects
from nbot.story import slots
from nbot.story.nodes import Change, Node
from nbot.story.slots import split_slot
from nbot_tui.frame.host import Hosted
from nbot_tui.frame.presenter import brief_name, fitted, marked, plain, stacked

NODES_SEARCHED = 24
COMING_PLOT_SHOWN = 2
CELL, TABLE_FROM = 6, 34
Moves = dict[tuple[str, str, str], float]
"""How far each cell moved, with the pair in both orders."""


def latest_changes(nodes: list[Node]) -> list[Change]:
    """What the newest turn or command among `nodes` that moved a relation did to relations."""
    changes: list[Change] = []
    turn = None
    for node in reversed(nodes):
        if turn not in (None, node.turn) or node.kind == "root":
            break
        if found := [c for c in node.changes if slots.is_between_people(c.key)]:
            changes[:0], turn = found, node.turn
            if node.kind == "command":
                break
    return changes


def moves_of(changes: list[Change]) -> Moves:
    moves: Moves = {}
    for key, old, new, _ in changes:
        a, b, dimension = split_slot(key)
        for pair in [(a, b), (b, a)] if slots.RELATION.covers(key) else [(a, b)]:
            moves[*pair, dimension] = moves.get((*pair, dimension), 0) + (new or 0) - (old or 0)
    return moves


def arrow(move: float) -> str:
    return "▲" if move > 0 else "▼" if move else ""


class Panel(Hosted, Widget):
    """Clicking it opens the screen that has more."""

    ALLOW_SELECT = False
    opens = ""

    def on_mount(self) -> None:
        self.border_title = self.presenter.say(f"app.panel_{self.opens}")

    async def on_click(self) -> None:
        await self.screen.run_action(f"open('{self.opens}')")


class RelationsPanel(Panel):
    opens = "relations"

    def __init__(self) -> None:
        super().__init__()
        self.moves: Moves = {}
        self._reasons: list[Phrase] = []

    async def reload(self) -> None:
        story = self.session.story
        nodes = await story.store.span(story.head.depth - NODES_SEARCHED, story.head.depth)
        changes = latest_changes([node for node in nodes if not hides_effects(self.session, node)])
        self.moves = moves_of(changes)
        self._reasons = [c.reason for c in changes if c.reason and c.reason.key != "review.talked"]
        self.refresh()

    def render(self) -> Content:
        state, presenter, (width, height) = self.state, self.presenter, self.size
        pairs = list(combinations([*state.cast, USER], 2))
        strength = {pair: sum(state.relation(*pair, name) for name in DIMENSIONS) for pair in pairs}
        moved = {cell[:2] for cell in self.moves}
        ranked = sorted(filter(strength.get, pairs), key=lambda p: (p not in moved, -strength[p]))
        if not ranked:
            return presenter.say("app.no_relations", "$text-muted")
        names = DIMENSIONS if width >= TABLE_FROM else ()
        header = "".join(_right(presenter.words(f"app.initial_{name}")) for name in names)
        rows = [plain(" " * (width - len(names) * CELL) + header, "$text-muted")] if names else []
        shown = set(ranked[: max(0, height - len(rows))])
        rows += [self._row(a, b, width) for a, b in pairs if (a, b) in shown]
        reasons = dict.fromkeys(map(presenter.words, self._reasons))
        return stacked(*rows, Content(), *(marked("·", each, "$text-muted") for each in reasons))

    def _row(self, a: str, b: str, width: int) -> Content:
        state, presenter = self.state, self.presenter
        if width >= TABLE_FROM:
            levels = Content("").join(self._level(a, b, name, CELL) for name in DIMENSIONS)
        else:  # There is room only for what moved most, or else for what is strongest.
            name = max(
                DIMENSIONS[1:],
                key=lambda each: (abs(self.moves.get((a, b, each), 0)), state.relation(a, b, each)),
            )
            label = _right(presenter.words(f"app.initial_{name}"))
            levels = plain(label, "$text-muted") + self._level(a, b, name, 3)
        room = width - levels.cell_length
        first, second = brief_name(state, a), brief_name(state, b)
        first = fitted(first, max((room - 1) // 2, room - 1 - cell_len(second))).rstrip()
        row = plain(first, presenter.colour_of(a)) + plain("·", "$text-muted")
        return row + plain(fitted(second, room - row.cell_length), presenter.colour_of(b)) + levels

    def _level(self, a: str, b: str, name: str, width: int) -> Content:
        level, move = self.state.relation(a, b, name), self.moves.get((a, b, name), 0)
        style = ("bold " if move else "") + self.presenter.level_colour(name, level)
        return plain(f"{arrow(move)}{rounded(level)}".rjust(width), style)


def rounded(level: float) -> int:
    return int(level + 0.5)


def _right(label: str) -> str:
    return " " * (CELL - cell_len(label)) + label


class PlotPanel(Panel):
    opens = "plot"

    def render(self) -> Content:
        node, width = self.state.plot_node, self.size.width or 80
        rows = [plain(fitted(f"▶ {node.label}", width), "bold $accent")] if node else []
        waiting = [each for each in self.state.coming_plot if not self.state.is_reached(each.id)]
        coming = beats_shown(self.session, waiting)[
            : COMING_PLOT_SHOWN if self.app.size.height >= 30 or not node else 1
        ]
        rows += [plain(fitted(f"○ {each.label}", width), "$text-muted") for each in coming]
        if facts := self.state.facts:
            known = sum(USER in knowers for knowers in self.state.knowers.values())
            rows.append(
                self.presenter.say("app.found_out", "$text-muted", known=known, of=len(facts))
            )
        return stacked(*rows)


class TimePanel(Panel):
    opens = "time"

    def render(self) -> Content:
        state, now, presenter = self.state, self.session.clock.now(), self.presenter
        gap = None if state.attendance.time is None else max(0, now - state.attendance.time)
        level = presenter.words(f"time.level_{continuity_level(gap)}")
        if gap and continuity_level(gap) != "continuous":
            level += f" · {presenter.words(elapsed_phrase(gap))}"
        mode, seconds = state.clock
        clock = "real_moved" if mode == "real" and abs(seconds) >= MINUTE else mode
        kind = presenter.words(f"app.clock_{clock}") if self.size.width >= TABLE_FROM else ""
        return stacked(
            plain(wall_label(now, state.utc_offset) + " ") + plain(kind, "$text-muted"),
            plain(fitted(level, self.size.width or 80), "$text-muted"),
        )
