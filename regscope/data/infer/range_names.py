"""What a column's name says of a range: which part it is, at what level, and whose."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from regscope.data.name_table import words_for
from regscope.data.vocabulary import is_saved_diagnostic, spaced

Part = Literal["low", "high", "quantile", "sd", "variance"]


_PARTS: tuple[Part, ...] = ("low", "high", "sd", "variance")
_MARKS = {word: part for part in _PARTS for word in words_for(part)}
_DOUBTFUL_ENDS = {word: part for part in _PARTS[:2] for word in words_for(f"perhaps {part}")}
_SAS_ENDS: dict[str, Part] = {"l": "low", "u": "high"}
_QUANTILE_WORDS = {"q", "qr", "p", "quantile", "percentile", "pct", "perc"}
_CONFIDENCE = words_for("perhaps of the mean")
_FILLERS = words_for("range filler") | _CONFIDENCE
_METHODS = {"mve", "uncal", "zscaling", "tscaling", "evidential", "total", "dev"}  # chemprop's, and "std dev"
_POINT_WORDS = {"point", "mean", "median", "mu"}
_USUAL_LEVELS = {"50", "68", "80", "90", "95", "99"}


@dataclass(frozen=True)
class RangeName:
    part: Part
    level: float | None  # of a bound in percent, of a quantile from 0 to 1
    owner: frozenset[str]  # the words that are left
    doubtful: bool = False  # other things go by such a name too, so the values must agree
    maybe_of_mean: bool = False  # a "confidence interval" may be for the mean or for single rows

    @property
    def is_median(self) -> bool:
        return self.part == "quantile" and self.level == 0.5


def tokens(name: str) -> list[str]:
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", spaced(name)).casefold()
    return re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?|%", apart.replace("standard deviation", "sd"))


def core(name: str) -> frozenset[str]:
    """A point forecast's name without the words that say so: the pred of pred_point and of pred_q50."""
    found = range_name(name)
    return (found.owner if found and found.is_median else frozenset(tokens(name))) - _POINT_WORDS


@lru_cache(maxsize=32_768)
def range_name(name: str) -> RangeName | None:
    words = [] if is_saved_diagnostic(name) else tokens(name)
    for at in reversed(range(len(words))):
        before, word, after = words[:at], words[at], words[at + 1 :]
        if word in _SAS_ENDS and after[:1] and after[0] in _USUAL_LEVELS:
            return _bound(_SAS_ENDS[word], before, word, after)
        if (part := _MARKS.get(word) or _DOUBTFUL_ENDS.get(word)) in ("low", "high"):
            return _bound(part, before, word, after)
        if part:
            return RangeName(part, None, frozenset(before + after) - _METHODS, word == "var")
    return _quantile(words)


def _bound(part: Part, before: list[str], word: str, after: list[str]) -> RangeName:
    words = {*before, word, *after}
    # R's predict calls both kinds of interval just lwr and upr.
    confidence = bool(words & _CONFIDENCE) or "mean" in words or words in ({"lwr"}, {"upr"})
    if words >= {"obs", "ci"} and before[-2:] == ["obs", "ci"]:  # statsmodels' interval for a new observation
        before, confidence = before[:-2], False
    before, after = ([own for own in side if own not in _FILLERS and own != "%"] for side in (before, after))
    level = None
    if word in ("lici", "uici"):  # SPSS numbers each kind of saved column on its own
        after = []
    elif after and _is_level(after[0]):
        level = float(after.pop(0))
    elif before and (before[-1] in _USUAL_LEVELS or before[-1].startswith("0.")):
        level = float(before.pop())
    if level is not None and level < 1:
        level = round(100 * level, 8)
    return RangeName(part, level, frozenset(before + after), word in _DOUBTFUL_ENDS and level is None, confidence)


def _is_level(word: str) -> bool:
    """Small whole numbers count models or targets."""
    return word[0].isdecimal() and 0 < float(word) < 100 and (len(word) > 1 or word == "5")


def _quantile(words: list[str]) -> RangeName | None:
    for at in reversed(range(len(words))):
        before, word, after = words[:at], words[at], words[at + 1 :]
        if word == "median":
            return RangeName("quantile", 0.5, frozenset(before + after))
        if not word[0].isdecimal():
            continue
        marked = bool(before) and before[-1] in _QUANTILE_WORDS
        if after[:1] == ["%"]:
            level = float(word) / 100
        elif marked or (word.startswith("0.") and not after):
            level = _share(word)
        else:
            continue
        if 0 < level < 1:
            owner = frozenset((before[:-1] if marked else before) + after) - {"%"}
            return RangeName("quantile", round(level, 10), owner, doubtful=not marked or len(word) == 1)
    return None


def _share(digits: str) -> float:
    """0.1, 10, 05, 2.5, 025 and 975. Zero for what is no level: Q1 to Q4 are quarters, and P100 is the maximum."""
    if digits.startswith("0."):
        return float(digits)
    if len(digits) == 3 and digits.isdecimal():
        return float(digits) / 1000 if digits in ("005", "025", "975", "995") else 0
    return 0 if digits in ("1", "2", "3", "4") else float(digits) / 100
