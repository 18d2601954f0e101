"""A story's set-up: what a scene file, a set of cards or a form describes."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from nbot.cast.characters import Character, LoreEntry, Name, Persona, Prose, Record
from nbot.inputs import limits
from nbot.language.errors import located, refuse, unknown
from nbot.language.names import USER, Named, roster_of
from nbot.language.phrases import Language
from nbot.language.story_language import checked_tag, phrase_language
from nbot.language.text import fold
from nbot.story import conditions, effects
from nbot.story.conditions import Ids
from nbot.story.config import StoryConfig

PlotLevel = Literal["normal", "important", "turning_point", "ending"]
PLOT_LEVELS: tuple[str, ...] = get_args(PlotLevel)
DEFAULT_STRATEGY = "natural"

DEFAULT_GUARD = 0.3


def _not_blank(text: str) -> str:
    if not text.strip():
        raise refuse("form.needs_text")
    return text.strip()


Words = Annotated[Prose, AfterValidator(_not_blank)]
Level = Annotated[float, Field(ge=0, le=100)]
Offset = Annotated[float, Field(ge=-100, le=100)]


class PlotNode(Record):
    id: Name
    title: Prose = ""
    level: PlotLevel = "normal"
    participants: tuple[Prose, ...] = ()
    summary: Prose = ""
    when: Prose = ""
    """A condition. Without one, the node waits for `/plot`."""
    needs: tuple[Prose, ...] = ()
    narration: Prose = ""
    effects: tuple[Prose, ...] = ()
    note: Prose = ""
    """For the author. It is in no prompt."""

    @property
    def label(self) -> str:
        return self.title or self.id


class Fact(Record):
    """Something that people know or do not. docs/drama.md explains each field."""

    id: Name
    text: Words
    known_to: tuple[Prose, ...] = ()
    about: tuple[Words, ...] = ()
    signs: tuple[Words, ...] = ()
    asks: tuple[Words, ...] = ()
    guard: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    says: dict[str, Words] = Field(default_factory=dict)
    cover: dict[str, Words] = Field(default_factory=dict)
    breaks_when: Prose = ""
    effects: tuple[Prose, ...] = ()

    def guard_of(self, who: str) -> float:
        return self.guard.get(who, DEFAULT_GUARD)

    def __hash__(self) -> int:
        return hash((self.id, self.text))


class Want(Record):
    model_config = ConfigDict(serialize_by_alias=True)

    id: Name
    who: Prose
    giver: Prose = Field("", alias="from")
    text: Words
    asks: tuple[Words, ...] = ()
    yields_when: Prose = ""
    effects: tuple[Prose, ...] = ()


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
    greeter: Prose = ""
    """With no `opening`, whose greeting opens the story."""
    user: Persona | None = None
    note: Prose = ""
    """The author's note, which stands near the end of every prompt."""
    rules: Prose = ""
    """They replace the usual rules that all speakers share."""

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
    facts: tuple[Fact, ...] = Field((), max_length=limits.FACTS)
    wants: tuple[Want, ...] = Field((), max_length=limits.WANTS)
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
        _check_known("greeter", (self.greeter,) if self.greeter else (), cast)
        return self

    @property
    def ids(self) -> Ids:
        user = Named(USER, self.user.name if self.user else USER)
        people = roster_of((*(member.named for member in self.cast), user))
        tables = (self.facts, self.plot, self.wants)
        return Ids(people, *([row.id for row in rows] for rows in tables))

    @model_validator(mode="after")
    def _drama_holds_together(self) -> "Scene":
        people = [*(member.id for member in self.cast), USER]
        _check_unique("facts", [fact.id for fact in self.facts])
        _check_unique("wants", [want.id for want in self.wants])
        ids = self.ids
        for number, fact in enumerate(self.facts):
            for name in ("known_to", "guard", "says", "cover"):
                _check_known(f"facts[{number}].{name}", tuple(getattr(fact, name)), people)
            _check_rules(f"facts[{number}]", fact, "breaks_when", ids)
        for number, want in enumerate(self.wants):
            _check_known(f"wants[{number}].who", (want.who,), people)
            _check_known(f"wants[{number}].from", (want.giver,) if want.giver else (), people)
            if want.who == want.giver:
                with located(f"wants[{number}]"):
                    raise refuse("entry.same_person")
            _check_rules(f"wants[{number}]", want, "yields_when", ids)
        for number, node in enumerate(self.plot):
            _check_known(f"plot[{number}].needs", node.needs, people)
            _check_rules(f"plot[{number}]", node, "when", ids)
        return self


def _check_rules(place: str, row: Fact | Want | PlotNode, condition: str, ids: Ids) -> None:
    if text := getattr(row, condition).strip():
        with located(f"{place}.{condition}"):
            conditions.parse(text, ids)
    for number, effect in enumerate(row.effects):
        with located(f"{place}.effects[{number}]"):
            effects.check(effect, ids, of_a_fact=isinstance(row, Fact))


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
