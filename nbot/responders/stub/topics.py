"""What a scene talks about, as phrases that a sentence can hold. Only the author's words count."""

import re
from collections import Counter
from functools import lru_cache

from nbot.language.text import fold
from nbot.prompt.stage import Stage
from nbot.responders.stub.understanding import chinese_chunks, listed, terms_of

_LONGEST_READ = 2000
# A word after "the" that is followed by grammar or a stop is a noun, and no adjective.
_NOUN = re.compile(r"\bthe ([a-z]{3,})(?=[.,;!?]| (\w+))")


class Subjects:
    def __init__(self, stage: Stage) -> None:
        lines = (line for member in stage.cast.values() for line in member.lines)
        text = fold("\n".join([stage.setting[:_LONGEST_READ], *lines]))
        for label in stage.everyone.labels:
            text = text.replace(label, "\n")
        self.standing = _recurring_words(text) if stage.language == "zh" else _recurring_nouns(text)
        self.terms = terms_of(" ".join(self.standing))

    def last_in(self, text: str) -> str:
        text = fold(text)
        return max((topic for topic in self.standing if topic in text), key=text.rfind, default="")


def _recurring_nouns(text: str) -> list[str]:
    grammar = listed("grammar")
    counts = Counter(noun for noun, _ in _NOUN.findall(text))
    nouns = (noun for noun, after in _NOUN.findall(text) if not after or after in grammar)
    fit = (noun for noun in dict.fromkeys(nouns) if noun not in grammar | listed("unfit"))
    return [f"the {noun}" for noun in fit if counts[noun] > 1]


def _recurring_words(text: str) -> list[str]:
    """Chinese has no articles to mark a noun, but a scene's nouns come up again and again."""
    counts = Counter(
        chunk[start : start + size]
        for chunk in chinese_chunks(text)
        for size in (3, 2)
        for start in range(len(chunk) - size + 1)
    )
    often = [word for word, count in counts.items() if count > 2 and word not in listed("unfit")]
    return [w for w in often if not any(w in o != w and counts[o] == counts[w] for o in often)]


@lru_cache(maxsize=4)
def subjects_of(stage: Stage) -> Subjects:
    return Subjects(stage)
