"""The main screen, and the dialogs that open over it. A dialog loads when it is first opened."""

from typing import NamedTuple


class Destination(NamedTuple):
    factory: str
    key: str = ""


DESTINATIONS = {
    "relations": Destination("relations:RelationsDialog", "f2"),
    "time": Destination("time_gap:TimeDialog", "f3"),
    "memories": Destination("memories:MemoriesDialog", "f4"),
    "branches": Destination("branches:BranchesDialog", "f5"),
    "dynamics": Destination("dynamics:DynamicsDialog", "f6"),
    "set_up": Destination("set_up:SetUpDialog", "f7"),
    "stories": Destination("stories:StoriesDialog", "f8"),
    "model": Destination("model:ModelDialog", "f9"),
    "new_story": Destination("new_story:NewStoryDialog", "ctrl+n"),
    "search": Destination("search:search_form", "ctrl+f"),
    "help": Destination("reports:help_dialog", "f1"),
    "palette": Destination("palette:palette", "ctrl+p"),
    "strategy": Destination("palette:strategy_menu"),
    "plot": Destination("palette:plot_menu"),
    "theme": Destination("palette:theme_menu"),
    "export": Destination("palette:export_menu"),
    "language": Destination("palette:language_menu"),
}
