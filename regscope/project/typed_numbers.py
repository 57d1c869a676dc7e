"""A few numbers that are typed, or pasted as two lists, and can then be changed in place."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace

from regscope.base.errors import InputError
from regscope.data.source import Inputs, Reading, Roles, Source
from regscope.study.spec import Spec

Table = list[list[str]]  # its first line holds the headings
HEADINGS = ["actual", "predicted"]
FIRST_NUMBERS: Table = [HEADINGS, ["10", "11"], ["20", "18"], ["30", "33"], ["40", "39"], ["50", "52"]]
MOST_LINES, MOST_COLUMNS = 200, 4

_LIST = re.compile(r"(?:([\w.]+)\s*(?:=|<-)\s*)?(?:[\w.]+\(\s*)?[\[(]([-+\d.eE,\s]*\d[-+\d.eE,\s]*)[\])]\)?[\s,;]*")


def typed_spec(table: Table) -> Spec:
    source = Source("Typed numbers", text=_text(table, "\t"), reading=Reading(header_row=1, separator="\t"))
    return Spec(Inputs(source), Roles(actual=table[0][0], predicted=tuple(table[0][1:])))


def table_of_lists(text: str) -> Table | None:
    """From such as `y_true = [3, 2]` and `y_pred = np.array([2.5, 2])`. None for any other text."""
    lists, at, text = [], 0, text.strip()
    while match := _LIST.match(text, at):
        lists.append((match[1] or "", re.split(r"[,\s]+", match[2].strip(", \t\r\n"))))
        at = match.end()
    if at < len(text) or len(lists) != 2:
        return None
    if re.search("pred|hat|forecast", lists[0][0], re.IGNORECASE):
        lists.reverse()
    (_, actuals), (_, predictions) = lists
    if len(actuals) != len(predictions):
        raise InputError(
            f"There are {len(actuals):,} actuals and {len(predictions):,} predictions. Give as many of each."
        )
    return [HEADINGS, *map(list, zip(actuals, predictions, strict=True))]


def editable_table(spec: Spec, columns: Sequence[str]) -> Table | None:
    """The cells of a small source that is text, and that holds just these columns."""
    text = spec.inputs.main.text
    if text is None or len(spec.inputs.sources) > 1 or text.count("\n") > MOST_LINES + 1 or len(columns) > MOST_COLUMNS:
        return None
    table = list(csv.reader(io.StringIO(text, newline=""), delimiter=_separator(text)))
    return table if table[0] == list(columns) and all(len(line) == len(columns) for line in table) else None


def with_table(inputs: Inputs, table: Table) -> Inputs:
    return replace(inputs, main=replace(inputs.main, text=_text(table, _separator(inputs.main.text or ""))))


def _separator(text: str) -> str:
    return "\t" if "\t" in text else ","


def _text(table: Table, separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(table)
    return text.getvalue()
