"""Long names, cut short wherever people read them. JSON, CSV and the workbook's cells keep them whole."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from regscope.base.formatting import counted, listing, shortened
from regscope.chapters.blocks import Block, Bullets, Cell, Facts, Grid, Lines, Prose
from regscope.study.result import Result

LONGEST_NAME = 60
LONGEST_CELL = 2_000
LONGEST_REPEATED = 20
LONGEST_LIST = 60


def named_or_counted(models: Sequence[str], noun: str) -> str:
    """A few short names are listed, and others counted."""
    fits = len(models) == 1 or (len(models) <= 3 and sum(map(len, models)) <= LONGEST_LIST)
    return listing(models) if fits else counted(len(models), noun)


# A name that is also a word of the prose cannot be told from it.
COMMON_WORDS = {
    *("a", "actual", "actuals", "predicted", "prediction", "predictions", "forecast", "error", "model", "mean"),
    *("naive", "row", "rows", "best", "lead", "test", "before", "now", "total", "series", "mix", "value", "time"),
    *("size", "bias", "hour", "day", "week", "month", "quarter", "year", "period", "horizon", "step", "range"),
    *("rmse", "mae"),
}


def name_pattern(result: Result) -> re.Pattern[str] | None:
    """It finds the names of models and columns in a sentence."""
    short = ShortNames(result)
    names = [short(name) for name in (*result.models, *islice(result.dataset.views, 200))]
    names = [name for name in names if name.casefold() not in COMMON_WORDS and re.search(r"[^\W\d]", name)]
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)({choices})(?!\w)") if names else None


def referring_back(text: str, earlier: str, roles: Mapping[str, str], models: Sequence[str]) -> str:
    """`text`, with its role in place of each long name that `earlier` has given."""
    if all(len(name) <= LONGEST_REPEATED for name in roles):
        return text
    # The longest first, as one name may be the start of another.
    names = re.compile("|".join(map(re.escape, sorted(models, key=len, reverse=True))))
    given = {name for name in names.findall(earlier) if name in roles and len(name) > LONGEST_REPEATED}

    def word(found: re.Match[str]) -> str:
        before = text[: found.start()]
        if found[0] not in given or before.endswith("current model "):
            return found[0]
        return roles[found[0]].capitalize() if not before or before.endswith(". ") else roles[found[0]]

    return names.sub(word, text)


def _parting(first: str, second: str) -> int:
    """Where they first differ, or the middle where one only repeats more than the other."""
    return next((at for at, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]), len(first) // 2)


def _cut(name: str, alike: Sequence[str]) -> str:
    """Without its middle, unless that is what tells it from another name."""
    short, third = shortened(name, LONGEST_NAME), LONGEST_NAME // 3 - 1
    twins = [other for other in alike if other != name]
    if not twins:
        return short
    start = max(_parting(name, twin) for twin in twins) - third // 2
    return " ".join(f"{name[:third]}…{name[start : start + third]}…{name[-third:]}".split())


class ShortNames:
    def __init__(self, result: Result) -> None:
        names = dict.fromkeys((*result.models, result.dataset.actual_name, *result.dataset.views))
        self._short: dict[str, str] = {}
        # The longest first, as one name may be the start of another.
        long = sorted((name for name in names if len(name) > LONGEST_NAME), key=len, reverse=True)
        alike: dict[str, list[str]] = {}
        for name in long:
            alike.setdefault(shortened(name, LONGEST_NAME), []).append(name)
        for name in long:
            short = _cut(name, alike[shortened(name, LONGEST_NAME)])
            twins = sum(other.startswith(short) for other in self._short.values())
            self._short[name] = f"{short} ({twins + 1})" if twins else short

    def __call__(self, text: str) -> str:
        for name, short in self._short.items() if len(text) > LONGEST_NAME else ():
            text = text.replace(name, short)
        return text

    def within(self, block: Block, cells: bool) -> Block:
        """With `cells`, also within a table's own."""

        def cell(found: Cell) -> Cell:
            if not cells or len(found.text) <= LONGEST_NAME:
                return replace(found, note=self(found.note)) if self._short and found.note else found
            return replace(found, text=shortened(self(found.text), LONGEST_CELL), note=self(found.note))

        match block:
            case Prose():
                return replace(block, text=self(block.text))
            case Bullets():
                return replace(block, items=list(map(self, block.items)))
            case Facts():
                pairs = [(label, self(text) if len(text) > LONGEST_CELL else text) for label, text in block.pairs]
                return Facts(self(block.title), pairs)
            case Grid(rows=Lines()):
                return replace(block, title=self(block.title), caption=self(block.caption))
            case Grid():
                header, rows = list(map(cell, block.header)), [list(map(cell, row)) for row in block.rows]
                return replace(block, title=self(block.title), header=header, rows=rows, caption=self(block.caption))
        return block
