"""The keys that work now, in the interface's language."""

from rich.cells import cell_len
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from nbot_tui.frame.host import Hosted
from nbot_tui.frame.presenter import plain

_KEY_NAMES = {"escape": "Esc", "delete": "Del", "left": "←→", "plus": "+/-", "pageup": "PgUp"}
_ALWAYS = ("f1", "ctrl+p", "ctrl+q", "escape")


def key_label(key: str) -> str:
    if key.startswith("ctrl+"):
        return "^" + key.removeprefix("ctrl+").title()
    return _KEY_NAMES.get(key) or (key.title() if key[1:] else key)


class KeyBar(Hosted, Widget):
    """A binding is listed if its description is the key of a phrase."""

    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self._places: list[tuple[int, str]] = []
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        active = self.screen.active_bindings
        # The focused widget's keys, then the screen's in the order that it lists them.
        order = [each.action for each in Binding.make_bindings(self.screen.BINDINGS)]
        listed: dict[str, Binding] = {}
        for _, binding, enabled, _ in sorted(
            active.values(),
            key=lambda each: (
                order.index(each.binding.action) if each.binding.action in order else -1
            ),
        ):
            if binding.show and enabled and binding.description.startswith("key."):
                listed.setdefault(binding.description, binding)
        items = [
            (
                b.key,
                f" {b.key_display or key_label(b.key)}",
                f" {self.presenter.words(b.description)} ",
            )
            for b in listed.values()
        ]
        items.sort(key=lambda item: _ALWAYS.index(item[0]) if item[0] in _ALWAYS else -1)
        spare = [item for item in items if item[0] not in _ALWAYS]
        while spare and sum(cell_len(key + label) for _, key, label in items) > self.size.width:
            items.remove(spare.pop())
        bar, self._places = Content(), []
        for name, key, label in items:
            bar += plain(key, "bold $accent") + plain(label)
            self._places.append((bar.cell_length, name))
        return bar

    def on_click(self, event: events.Click) -> None:
        if key := next((key for end, key in self._places if event.x < end), None):
            self.app.simulate_key(key)
