"""The column that says what each row holds: the actual, a forecast, or something worked out from them."""

import re
from collections.abc import Sequence

from regscope.data import vocabulary
from regscope.data.name_table import words_for
from regscope.data.names import fold, letters, words
from regscope.data.tables.table import Table
from regscope.data.values.cells import Cells

_SALES = words_for("sales")
_DERIVED = re.compile(
    r"\b(?:errors?|err|bias|accuracy|acc|variance|var|diff|difference|delta|deviation|residuals?|gap|vs|fva"
    r"|[sw]?mape|ape|wape|mae|mad|rmse|abweichung|\w*fehler|\w*genauigkeit|differenz)\b"
    r"|%|δ|^(?:sub)?total$"
)
_HEADINGS = frozenset(
    ["keyfigure", "keyfigures", "kennzahl", "measure", "version", "scenario", "type", "kind", "datatype"]
)
_MOST_KINDS = 100


def is_derived(kind: str) -> bool:
    return bool(_DERIVED.search(fold(kind).replace("_", " ")))


def is_actual(kind: str) -> bool:
    named = vocabulary.actual_rank(kind) >= 2 or bool(words(kind) & _SALES)
    return named and not is_derived(kind) and not is_forecast(kind)


def is_forecast(kind: str) -> bool:
    named = vocabulary.says_predicted(kind) or vocabulary.names_a_plan(kind) or vocabulary.is_only_a_model(kind)
    return (named or "fc" in words(kind) or fold(kind).endswith("prognose")) and not is_derived(kind)


def names_a_lag(name: str) -> bool:
    return fold(name) == "lag" or vocabulary.names_a_horizon(name) or vocabulary.names_an_origin(name)


def kind_column(table: Table, candidates: Sequence[str], alone: bool, insisted: bool) -> str:
    """A table that stands `alone` needs both an actual and a forecast, and one of several files needs either.

    If the user has `insisted` on a layout, a heading such as Key figure will do. Empty where no column does.
    """
    kinds = {name: _sampled_kinds(table.cells[name]) for name in candidates}
    plain = (name for name in candidates if _holds_both(name, kinds[name]))
    perhaps = (
        name
        for name in candidates
        if kinds[name] and ((insisted and _is_titled(name)) or (not alone and _holds_either(name, kinds[name])))
    )
    return next(plain, "") or next(perhaps, "")


def _sampled_kinds(cells: Cells) -> set[str]:
    """Empty for a column that is no text, or has too many labels."""
    if cells.kind != "text" or len(kinds := set(cells.sample())) > _MOST_KINDS:
        return set()
    return kinds | set(cells.loose[:_MOST_KINDS].to_pylist())  # an even sample may fall in step with the blocks


def _is_titled(name: str) -> bool:
    return letters(fold(name)) in _HEADINGS or vocabulary.model_column_rank(name) > 0


def _is_plainly_named(kind: str) -> bool:
    return vocabulary.actual_rank(kind) == 4 or vocabulary.says_predicted(kind)


def _holds_both(name: str, kinds: set[str]) -> bool:
    if not any(map(is_forecast, kinds)):
        return False
    if any(map(is_actual, kinds)) and (_is_titled(name) or any(map(_is_plainly_named, kinds))):
        return True
    return len(kinds) > 1 and bool(words(name) & {"figure", "figures", "keyfigure", "kennzahl"})


def _holds_either(name: str, kinds: set[str]) -> bool:
    has_a_role = any(vocabulary.actual_rank(kind) == 4 or is_forecast(kind) for kind in kinds)
    return (_is_titled(name) and has_a_role) or all(map(_is_plainly_named, kinds - {""}))
