"""The branch as rows, read from the save and wrapped only where someone is explaining."""

from textual.cache import LRUCache

from nbot.story.nodes import Node
from nbot.story.story import Story
from nbot_tui.story.typesetting import Row, Typesetter

PAGE = 48
Place = tuple[int, int]
"""A node's depth, and one of its rows."""


class Pages:
    def __init__(self, story: Story, typesetter: Typesetter) -> None:
        self.story, self.typesetter = story, typesetter
        self.last = story.head.depth
        self.live: list[Row] = []
        """What stands after the last node: the reply being written."""
        self.typeset: LRUCache[int, list[Row]] = LRUCache(12 * PAGE)
        self._nodes: LRUCache[int, tuple[Node, list[int]]] = LRUCache(6 * PAGE)

    async def add(self, node: Node) -> None:
        versions = await self.story.store.alternatives([node.first_version]) if node.target else {}
        self._nodes[node.depth] = node, versions.get(node.first_version, [])
        self.last, self.live = node.depth, []

    async def node(self, depth: int) -> Node | None:
        if depth not in self._nodes:
            first = depth - depth % PAGE
            nodes = await self.story.store.span(first, first + PAGE - 1)
            versions = await self.story.store.alternatives(
                [n.first_version for n in nodes if n.message]
            )
            for node in nodes:
                self._nodes[node.depth] = node, versions.get(node.first_version, [])
        # While a retry looks back, the newest nodes are briefly out of reach.
        return self._nodes[depth][0] if depth in self._nodes else None

    async def rows(self, depth: int) -> list[Row]:
        if depth > self.last:
            return self.live
        if depth not in self.typeset:
            if not await self.node(depth):
                return []
            self.typeset[depth] = self.typesetter.node(*self._nodes[depth])
        return self.typeset[depth]

    @property
    def end(self) -> Place:
        return self.last + 1, len(self.live)

    async def moved(self, place: Place, by: int) -> Place:
        """`by` rows further on, or back, stopping at either end."""
        depth, row = place[0], place[1] + by
        while row < 0 and depth > 0:
            row += len(await self.rows(depth := depth - 1))
        while depth <= self.last and row >= len(rows := await self.rows(depth)):
            depth, row = depth + 1, row - len(rows)
        return min(self.end, (depth, max(0, row)))

    async def window(self, top: Place, height: int) -> list[tuple[Place, Row]]:
        found: list[tuple[Place, Row]] = []
        depth, first = top
        while len(found) < height and depth <= self.last + 1:
            rows = (await self.rows(depth))[first : first + height - len(found)]
            found += [((depth, index), row) for index, row in enumerate(rows, start=first)]
            depth, first = depth + 1, 0
        return found

    async def message_near(self, depth: int, step: int) -> Node | None:
        """The first message from `depth` on, going forward (1) or back (-1)."""
        while 0 <= depth <= self.last:
            if (node := await self.node(depth)) and node.message:
                return node
            depth += step
        return None
