"""Reading prose in English and Chinese: cleaning, folding, sentences, words and size."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from nbot.language.phrases import Language

# Scripts written without spaces between words: kana, Han and Thai.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
LETTER = f"[^\\W{UNSPACED}]"
"""A character that continues a word in a script that uses spaces."""

_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_SPACED_WORD = re.compile(f"{LETTER}+")
_LINE_BREAK = re.compile("\r\n?|[\x85\u2028\u2029]")
_CONTROL = re.compile(
    "\x1b\\[[0-?]{0,40}[ -/]?[@-~]"
    "|[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)
_ALPHABETS = re.compile("[\u0370-\u06ff]+")  # Greek, Cyrillic, Hebrew and Arabic.
_APOSTROPHES = re.compile("[’‘ʼ]")
_SENTENCE = re.compile(
    r"(?:[^.!?。！？…\n]+|\.(?=\w)|(?:(?<=\b(?:Mr|Ms|Dr|St))|(?<=\bMrs))\.)++[.!?。！？…]*[\"”’」』)*]*",
    re.IGNORECASE,
)
_ENDS_SENTENCE = re.compile(r"[.!?。！？…][\"”’」』)*]*$")
_COMMON_WORDS = frozenset(
    """about after again all and any are because been before but can come could did does don for
    from get got had has have her here him his how its just know let like more much not now one our
    out say said she should some tell than that the their them then there they think this too very
    was well were what when where which who why will with would yes you your""".split()  # noqa: SIM905
)
_COMMON_HAN = re.compile("[的了吗呢吧啊呀是在我你他她它们这那就也都很不没]")


def clean(text: str) -> str:
    """Remove what could steer a terminal or cannot be encoded. Line breaks become `\\n`."""
    if text.isprintable():
        return text
    return _CONTROL.sub("", _LINE_BREAK.sub("\n", text))


def one_line(text: str, width: int = 0) -> str:
    line = " ".join(text.split())
    return line[: width - 1].rstrip() + "…" if 0 < width < len(line) else line


def fold(text: str) -> str:
    """A form that ignores case, Unicode form and the style of apostrophe."""
    if text.isascii():
        return text.lower()
    return _APOSTROPHES.sub("'", unicodedata.normalize("NFKC", text).casefold())


def speech_in(text: str) -> str:
    """The line without its actions, which stand between asterisks or full-width brackets."""
    return re.sub(r"\*[^*\n]*\*|（[^（）\n]*）", " ", text).strip()


def simplified(text: str) -> str:
    """Chinese in Simplified characters, as far as the common ones go."""
    return text if text.isascii() else text.translate(_simplifications())


@cache
def _simplifications() -> dict[int, int]:
    _, *rows = Path(__file__).with_name("traditional.txt").read_text("utf-8").splitlines()
    pairs = "".join(rows)
    return str.maketrans(pairs[::2], pairs[1::2])


def slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", fold(name).replace("'", "")))


def is_unspaced(text: str) -> bool:
    return _UNSPACED_RUN.match(text) is not None


def places_of(word: str, text: str) -> Iterator[int]:
    """Where `word` starts: as a whole word in spaced scripts, and anywhere in Chinese."""

    def splits_a_word(at: int) -> bool:
        letters = at > 0 and _SPACED_WORD.match(text, at - 1, at + 1)
        return bool(letters and len(letters[0]) == 2)

    start = text.find(word)
    while start >= 0:
        if not splits_a_word(start) and not splits_a_word(start + len(word)):
            yield start
        start = text.find(word, start + 1)


def detect_language(text: str) -> Language:
    han = sum(map(len, _UNSPACED_RUN.findall(text)))
    # A word takes about two Chinese characters.
    return "zh" if han > 2 * len(_SPACED_WORD.findall(text)) else "en"


def sentences(text: str) -> list[str]:
    return [found for match in _SENTENCE.findall(text) if (found := match.strip())]


def sentence_start(text: str, position: int) -> int:
    """Where the sentence starts that holds this position."""
    return next((m.start() for m in _SENTENCE.finditer(text) if m.end() > position), position)


def whole_sentences(text: str) -> str:
    """The text without a last sentence that breaks off, unless that is all there is."""
    ends = [
        m.end()
        for m in _SENTENCE.finditer(text)
        if _ENDS_SENTENCE.search(m[0]) or text.startswith("\n", m.end())
    ]
    return text[: ends[-1]].rstrip() if ends and text[: ends[-1]].strip('"“「* \n') else text


def cut_at_sentence(text: str, limit: int) -> str:
    """The whole sentences that fit; failing that, the whole words."""
    if len(text) <= limit:
        return text
    ends = [match.end() for match in _SENTENCE.finditer(text[: limit + 1]) if match.end() <= limit]
    if ends and text[: ends[-1]].strip('"“「* \n'):
        return text[: ends[-1]].rstrip()
    return (text[: limit + 1].rpartition(" ")[0] or text[:limit]).rstrip()


@lru_cache(maxsize=512)
def key_terms(text: str) -> tuple[str, ...]:
    """What a text is about, in order: English word stems and Chinese character pairs."""
    folded = fold(text)
    terms = [
        word.removesuffix("s")
        for word in _SPACED_WORD.findall(folded)
        if len(word) > 2 and word not in _COMMON_WORDS
    ]
    if not folded.isascii():
        for run in _UNSPACED_RUN.findall(_COMMON_HAN.sub(" ", folded)):
            terms += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
    return tuple(dict.fromkeys(terms))


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Roughly, a lower-case English word without its ending: "forged" and "forges" are alike."""
    bare = re.sub(r"(?<=\w{3})(?:ie[sd]|ing|ed|es|(?<!s)s|e|y)$", "", word)
    return re.sub(r"(?<=\w\w)([b-df-hj-np-tv-z])\1$", r"\1", bare)


def estimate_tokens(text: str) -> int:
    """On the high side: 3.8 ASCII characters a token, and more tokens for other scripts."""
    if text.isascii():
        return int(len(text) / 3.8) + 1
    plain = len(text.encode("ascii", "ignore"))
    alphabetic = sum(map(len, _ALPHABETS.findall(text)))
    return int(plain / 3.8 + alphabetic * 0.55 + (len(text) - plain - alphabetic) * 1.5) + 1
