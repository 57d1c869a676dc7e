"""How the lines of a text file divide into cells."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from regscope.base.errors import InputError
from regscope.data.values.numerals import is_gap, is_number

_SEPARATORS = "\t;|,"  # the rarer a sign is inside cells, the earlier it stands
_SPOKEN = {"tab": "\t", "\\t": "\t", "space": " ", "spaces": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SIGN = re.compile(r'(?!["\r\n\0])[\0-\x7f]')  # one ASCII character that means nothing else
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_WIDE_GAP = re.compile(r"\s{2,}|\t")
_CELLS_JUDGED = 40


@dataclass(frozen=True)
class Dialect:
    separator: str
    wide_gaps: bool = False  # aligned spaces, where a single space belongs to the cell
    padded_quotes: bool = False  # a, "b"

    def records(self, text: str) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        if self.separator == " ":
            return map(self._words, lines)
        return map(self._unwrapped, self._cells(lines))

    def _cells(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.padded_quotes)

    def _unwrapped(self, record: list[str]) -> list[str]:
        """A spreadsheet that held a whole line in one cell saves it in quotation marks."""
        if len(record) == 1 and self.separator in record[0] and len(record[0].splitlines()) == 1:
            return next(self._cells(record))
        return record

    def _words(self, line: str) -> list[str]:
        if self.wide_gaps:
            return _WIDE_GAP.split(line.strip())
        return [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()


def declared_separator(text: str) -> str | None:
    """The sign in a first line such as `sep=;`."""
    found = _DECLARATION.match(text)
    return found[1] if found else None


def find_dialect(text: str, chosen: str | None) -> Dialect:
    chosen = _SPOKEN.get(chosen.lower(), chosen) if chosen else declared_separator(text)
    if chosen and not _SIGN.fullmatch(chosen):
        raise InputError(f'"{chosen}" cannot be a separator. Give one sign, or the word tab or space.')
    if not chosen and _is_one_column(text):
        return Dialect(";")
    signs = chosen or "".join(sign for sign in _SEPARATORS + " " if sign in text) or ","
    dialects = [Dialect(sign, padded_quotes=sign != " " and f'{sign} "' in text) for sign in signs]
    if " " in signs:
        dialects.append(Dialect(" ", wide_gaps=True))
    if len(dialects) == 1:
        return dialects[0]
    for lines in (100, 3000):  # the second look is for a table below a long report
        scores = [_score(dialect, text, lines) for dialect in dialects]
        if max(scores) >= 150:
            break
    if signs == " " and not chosen and not any(scores):
        return Dialect(",")  # the spaces are inside the cells of one column
    return dialects[scores.index(max(scores))]


def _is_one_column(text: str) -> bool:
    """One name above numbers, whose commas are then marks and not separators."""
    name, *below = (line.strip('" ') for line in text[:4096].splitlines()[:50] or [""])
    numbers = [line for line in below if not is_gap(line)]
    named = re.fullmatch(r"[^\W\d][^\s,;|]*", name) and any("," in line for line in numbers)
    return bool(named) and all(map(is_number, numbers))


def _score(dialect: Dialect, text: str, lines: int) -> float:
    """How many lines become rows of like width with a number in them; doubled if a header fits them."""
    rarer = _SEPARATORS.partition(dialect.separator)[0]
    if dialect.separator == " ":
        rarer = rarer.lstrip("\t")
    rows: dict[int, float] = defaultdict(float)
    headers = set()
    try:
        for record in islice(dialect.records(text), lines):
            if len(record) < 2:
                continue
            cells = record if len(record) <= _CELLS_JUDGED else record[: _CELLS_JUDGED // 2] + record[-20:]
            words = [cell for cell in cells if not is_number(cell)]
            if len(words) == len(cells):
                headers.add(len(record))
            else:
                rows[len(record)] += 0.6 if any(sign in word for word in words for sign in rarer) else 1
    except csv.Error:
        return 0
    scores = [
        (count + 0.1 * (sum(rows.values()) - count)) * (2 if width in headers else 1.5 if width - 1 in headers else 1)
        for width, count in rows.items()
    ]
    # Prose divides at spaces too, so they need a clear lead.
    return max(scores, default=0) * (0.8 if dialect.separator == " " else 1) + (0.01 if scores and headers else 0)
