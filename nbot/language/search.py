"""Text as the full-text index holds it, and the terms that a line is looked up by.

SQLite's tokenizer stems English. Scripts without spaces are indexed a character at a time and
sought in pairs, and the long words of other scripts are sought by their start.
"""

import re
from datetime import datetime
from typing import NamedTuple

from nbot.language.text import UNSPACED, fold

MOST_TERMS = 16
SINGLE_CHARACTER_WEIGHT = 0.4

_UNSPACED = re.compile(f"[{UNSPACED}]")
# The vowel signs of India's scripts are not letters to `re`.
_WORD = re.compile(f"[{UNSPACED}]+|(?:[^\\W_{UNSPACED}]|[\u0900-\u0dff])+")
_HANGUL = re.compile("[\uac00-\ud7af]")
_CONTRACTION = re.compile(r"\w+n't|'(?:s|d|m|ll|re|ve)\b")
_EMPTY_WORDS = frozenset(
    """a about after again ago all also am an and any anyone anything are as at be because been
    before being but by call called can could did do does doing done else ever for from get go going
    got had has have having he hello her here hers hi him his hm hmm how i if in into is it its just
    kind know let may me mention mentioned might more most much must my no not now of off oh ok okay
    on one or other our out please quite really remember said say shall she should so some something
    still such tell than thank thanks that the their them then there these they thing things think
    this those to told too type up us very was we well were what when where which while who whom
    whose why will with would yes yet you your""".split()  # noqa: SIM905
)
_EMPTY_HAN = re.compile(
    "为什么|什么|怎么|記得|记得|告诉|告訴|知道|[的了吗嗎呢吧啊呀是在我你您他她它们們这這那哪谁誰就也都很不没沒还還过過说說个個]"
)
# The forms that no stemmer joins.
_IRREGULAR = """begin began begun, bite bit bitten, break broke broken, bring brought, build built,
    buy bought, catch caught, child children, choose chose chosen, come came, die dead dying,
    draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
    feed fed, feel felt, fight fought, find found, fly flew flown, forget forgot forgotten,
    give gave given, grow grew grown, hear heard, hide hid hidden, hold held, keep kept,
    knife knives, lead led, leave left, lend lent, lose lost, make made, man men, meet met,
    pay paid, ride rode ridden, run ran, see saw seen, sell sold, send sent, shoot shot,
    sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
    steal stole stolen, swear swore sworn, swim swam, take took taken, teach taught,
    throw threw thrown, wake woke, wear wore worn, wife wives, win won, woman women,
    write wrote written"""
_FORMS = {word: forms.split() for forms in _IRREGULAR.split(",") for word in forms.split()}
_MONTHS = """January February March April May June July August September October November
    December""".split()  # noqa: SIM905
_DAY = r"([0-9]{1,2})(?:st|nd|rd|th)?\b"
_ENGLISH_DATE = re.compile(
    rf"(?:\b{_DAY} (?:of )?|(?<=[\w,] ))({'|'.join(_MONTHS)})\b(?: {_DAY})?(?:,? ([0-9]{{4}}))?"
)
_NUMERIC_DATE = re.compile(
    r"(?:([0-9]{4})[年-])?([0-9]{1,2})(?:月|-(?=[0-9]{2}\b))(?:([0-9]{1,2})[日号]?)?"
)


class Term(NamedTuple):
    label: str
    query: str
    """In FTS5's syntax."""
    weight: float = 1.0


def indexed(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", fold(text))


def date_marks(moment: datetime) -> str:
    """A token for each way to name the date: by month, with the day, and with the year."""
    month = f"m{moment.month}"
    return f"{month} {month}d{moment.day} {month}y{moment.year}"


def phrase_query(text: str) -> str:
    """Finds these words in a row, in any of their forms. Empty if there are no words."""
    words = _WORD.findall(fold(text))
    return f'words: "{indexed(" ".join(words))}"*' if words else ""


def terms_of(text: str) -> list[Term]:
    """What a line is about, the most telling first if there are too many."""
    dates, rest = _dates_in(text)
    terms: list[Term] = []
    for word in _WORD.findall(_EMPTY_HAN.sub(" ", _CONTRACTION.sub(" ", fold(rest)))):
        terms += _characters_in(word) if _UNSPACED.match(word) else _forms_of(word)
    terms = list({term.query: term for term in terms}.values())
    best = sorted(terms, key=lambda term: (-term.weight, -len(term.label)))[:MOST_TERMS]
    return [*(term for term in terms if term in best), *dates[:2]]


def _forms_of(word: str) -> list[Term]:
    if word in _EMPTY_WORDS or (len(word) < 2 and not _HANGUL.match(word)):
        return []
    if _HANGUL.match(word):
        return [Term(word, f'words: "{word[: max(2, len(word) - 2)]}"*')]
    if not word.isascii() and len(word) >= 4:
        return [Term(word, f'words: "{word[: max(3, len(word) - 2)]}"*')]
    forms = " OR ".join(f'"{form}"' for form in _FORMS.get(word, [word]))
    return [Term(word, f"words: ({forms})")]


def _characters_in(run: str) -> list[Term]:
    pairs = (run[start : start + 2] for start in range(len(run) - 1))
    weight = SINGLE_CHARACTER_WEIGHT if run[1:] else 1.0
    return [
        *(Term(pair, f'words: "{" ".join(pair)}"') for pair in pairs),
        *(Term(each, f'words: "{each}"', weight) for each in run),
    ]


def _dates_in(text: str) -> tuple[list[Term], str]:
    """The dates that a line names, and the line without them."""
    found = [
        (match, _MONTHS.index(match[2]) + 1, match[1] or match[3], match[4])
        for match in _ENGLISH_DATE.finditer(text)
    ]
    found += [
        (match, int(match[2]), match[3], match[1])
        for match in _NUMERIC_DATE.finditer(text)
        if match[1] or "月" in match[0]
    ]
    terms = []
    for match, month, day, year in found[:2]:
        text = text.replace(match[0], " ")
        whole_month = f"m{month}y{year}" if year else f"m{month}"
        terms.append(Term(match[0].strip(), f"dated: {whole_month}"))
        if day:
            terms.append(Term(match[0].strip(), f"dated: m{month}d{int(day)}"))
    return terms, text
