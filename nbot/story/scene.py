"""A story's set-up: what a scene file, a set of cards or a form describes."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field, model_validator

from nbot.cast.characters import Character, LoreEntry, Name, Persona, Prose, Record
from nbot.inputs import limits
from nbot.language.errors import located, refuse, unknown
from nbot.language.names import USER
from nbot.language.phrases import Language
from nbot.language.story_language import checked_tag, phrase_language
from nbot.language.text import fold
from nbot.story.config import StoryConfig

PlotLevel = Literal["normal", "important", "turning_point", "ending"]
PLOT_LEVELS: tuple[str, ...] = get_args(PlotLevel)
DEFAULT_STRATEGY = "natural"

Level = Annotated[float, Field(ge=0, le=100)]
Offset = Annotated[float, Field(ge=-100, le=100)]


class PlotNode(Record):
    id: Name
    title: Prose = ""
    level: PlotLevel = "normal"
    participants: tuple[Prose, ...] = ()
    summary: Prose = ""

    @property
    def label(self) -> str:
        return self.title or self.id


class Relation(Record):
    between: tuple[Prose, ...] = Field(min_length=2, max_length=2)
    familiarity: Level = 0
    trust: Level = 0
    affection: Level = 0
    rivalry: Level = 0


class Feeling(Record):
    """How `who` differs from the shared relation with `about`."""

    who: Prose
    about: Prose
    familiarity: Offset = 0
    trust: Offset = 0
    affection: Offset = 0
    rivalry: Offset = 0


class Premise(Record):
    title: Prose = ""
    language: Annotated[str, AfterValidator(checked_tag)] = "en"
    setting: Prose = ""
    opening: Prose = ""
    narrator: Prose | None = None
    user: Persona | None = None

    @property
    def phrase_language(self) -> Language:
        """The language of the prompt's own words, and of the stub."""
        return phrase_language(self.language)


class Scene(Premise):
    config: StoryConfig = Field(
        default_factory=lambda: StoryConfig.from_dict({"speaker_strategy": DEFAULT_STRATEGY})
    )
    cast: tuple[Character, ...] = Field((), max_length=limits.CAST)
    relations: tuple[Relation, ...] = ()
    feelings: tuple[Feeling, ...] = ()
    plot: tuple[PlotNode, ...] = ()
    lore: tuple[LoreEntry, ...] = Field((), max_length=limits.LORE_ENTRIES)
    source: Prose = ""
    """The scene file's text, kept so that its comments survive when it is written again."""

    @model_validator(mode="after")
    def _everyone_exists(self) -> "Scene":
        cast = [member.id for member in self.cast]
        _check_unique("cast", cast)
        _check_unique("plot", [node.id for node in self.plot])
        pairs = [(f"relations[{n}]", each.between) for n, each in enumerate(self.relations)]
        pairs += [(f"feelings[{n}]", (f.who, f.about)) for n, f in enumerate(self.feelings)]
        for place, pair in pairs:
            _check_known(place, pair, [*cast, USER])
            if pair[0] == pair[1]:
                with located(place):
                    raise refuse("entry.same_person")
        _check_unique("relations", [" & ".join(sorted(each.between)) for each in self.relations])
        for number, node in enumerate(self.plot):
            _check_known(f"plot[{number}]", node.participants, [*cast, USER])
        _check_known("narrator", (self.narrator,) if self.narrator else (), cast)
        return self


def _check_unique(table: str, ids: list[str]) -> None:
    seen = set()
    for number, each in enumerate(ids):
        if fold(each) in seen:
            with located(f"{table}[{number}]"):
                raise refuse("scene.twice", id=each)
        seen.add(fold(each))


def _check_known(place: str, ids: tuple[str, ...], cast: list[str]) -> None:
    for who in ids:
        if who not in cast:
            with located(place):
                raise unknown("noun.character", who, cast)
