"""The patterns and word lists of `understanding.toml`, and what a text is about."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

from nbot.language.text import UNSPACED, fold, simplified, stem

_SPELT_OUT = {
    r"\b(?:can'?t)\b": "can not",
    r"\bwon'?t\b": "will not",
    r"n't\b|(?<=\bdo)nt\b|(?<=\bdid)nt\b|(?<=\bis)nt\b": " not",
    r"'re\b": " are",
    r"'m\b|(?<=\bi)m\b": " am",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"'d\b": " would",
    r"\b(what|who|where|how|that|there|it|name)'s\b": r"\1 is",
    r"\b(what|who|where|how|that)s\b": r"\1 is",
    r"\blet's\b": "let us",
    r"\bteach (me|us)\b": r"tell \1",
    r"'s\b": "",
    r"\b(?:u|ya)\b": "you",
    r"\bur\b": "your",
    r"\br\b": "are",
    r"\by'all\b": "you all",
}
_SPELLINGS = [(re.compile(short), long) for short, long in _SPELT_OUT.items()]
_WORD = re.compile(f"[^\\W_{UNSPACED}]+")
_CHINESE_RUN = re.compile(f"[{UNSPACED}]+")


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("understanding.toml").read_text("utf-8"))


@cache
def patterns(table: str) -> dict[str, re.Pattern[str]]:
    return {name: re.compile("|".join(each)) for name, each in _tables()[table].items()}


def kinds_in(table: str, plain_text: str) -> list[str]:
    return [name for name, pattern in patterns(table).items() if pattern.search(plain_text)]


@cache
def listed(kind: str) -> frozenset[str]:
    return frozenset(word for row in _tables()["words"][kind] for word in row.split())


@lru_cache(maxsize=1024)
def plain(text: str) -> str:
    """Lower-cased, Simplified, without accents, and with its contractions spelt out."""
    text = re.sub("[\u0300-\u036f]", "", normalize("NFD", simplified(fold(text))))
    text = normalize("NFC", text)
    for short, long in _SPELLINGS:
        text = short.sub(long, text)
    return text


@cache
def _standing_for() -> dict[str, str]:
    rows = [row.split() for row in _tables()["words"]["alike"]]
    return {stem(word): stem(row[0]) for row in rows for word in row}


@cache
def _chinese(words: frozenset[str]) -> re.Pattern[str]:
    chinese = (word for word in words if not word.isascii())
    return re.compile("|".join(sorted(chinese, key=lambda word: (-len(word), word))))


@cache
def _chinese_alike() -> re.Pattern[str]:
    return _chinese(frozenset(_standing_for()))


def chinese_chunks(plain_text: str) -> list[str]:
    """The stretches that are left between its words of grammar."""
    return _CHINESE_RUN.findall(_chinese(listed("grammar")).sub(" ", plain_text))


@lru_cache(maxsize=2048)
def terms_of(text: str) -> frozenset[str]:
    """English stems and Chinese pairs of characters. Words that are alike give the same term."""
    text, alike, grammar = plain(text), _standing_for(), listed("grammar")
    stems = (stem(word) for word in _WORD.findall(text) if word not in grammar)
    terms = {alike.get(each, each) for each in stems}
    if not text.isascii():
        terms.update(alike[word] for word in _chinese_alike().findall(text))
        for chunk in chinese_chunks(_chinese_alike().sub(" ", text)):
            terms.update(chunk[start : start + 2] for start in range(max(1, len(chunk) - 1)))
    return frozenset(terms)
