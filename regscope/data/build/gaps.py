"""Why a cell that should hold a number does not, in the words of the ledger."""

from collections.abc import Iterator

import numpy as np

from regscope.base.arrays import Bools, Floats
from regscope.base.findings import Finding, Remedy
from regscope.base.formatting import listing
from regscope.base.progress import checkpoint
from regscope.data.build.ledger import Screen
from regscope.data.readers.sheet_layout import UNCALCULATED
from regscope.data.tables.column_view import ColumnView
from regscope.data.tables.fields import FormulaField
from regscope.data.values import arrow, numerals
from regscope.data.values.typed import Durations

_EXAMPLES_FROM = 200


class GapFinder:
    """Takes out the observations that lack a number, and notes what the user should know about that."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self.coded = False  # whether a default missing-value code took any out
        self.findings: list[Finding] = []

    def require(self, label: str, view: ColumnView, screen: Screen | None = None) -> Floats:
        """The view's numbers. Its gaps are taken out of `screen`, or else of all observations."""
        checkpoint()
        values = view.numbers()
        self.findings += _spelling_findings(view)
        finite = np.isfinite(values)
        if not finite.all():
            self._explain(label, view, ~finite, screen or self._screen)
        return values

    def require_labels(self, label: str, view: ColumnView) -> tuple[Floats, list[str]]:
        """Each observation's place among the sorted labels, and those labels."""
        places, (codes, labels) = view.ranks().copy(), view.labels()
        named = ~np.isnan(places)
        self._screen.drop(f"{label} is empty", ~named)
        if view.is_calendar_part:  # its steps may leave gaps
            places[named] = np.unique(places[named], return_inverse=True)[1]
        code_at = np.zeros(len(labels), np.int32)
        code_at[places[named].astype(np.int32)] = codes[named]
        return places, arrow.picked(labels, code_at).to_pylist()

    def _explain(self, label: str, view: ColumnView, gaps: Bools, screen: Screen) -> None:
        field = view.field
        if not isinstance(view.picks, slice):
            screen.drop(f"there is no row for {label}", view.picks < 0)
        written = view.take(field.cells.values())
        for code in field.codes():
            reason = f"{label} holds the missing-value code {numerals.spell(code)}"
            if screen.drop(reason, written == code) and field.table.reading.missing is None:
                self.coded, keep = True, Remedy("Keep those values", "keep_codes")
                self.findings.append(Finding("missing_code", f"{reason}, so those rows are left out.", remedy=keep))
        screen.drop(f"{label} is infinite", np.isinf(written))
        if isinstance(field, FormulaField):
            screen.drop(f"the formula of {label} has no value", gaps)
        screen.drop(f"{label} is empty", gaps & ~field.cells.filled()[view.picks])
        worded = np.flatnonzero(gaps & screen.usable)
        examples = list(dict.fromkeys(" ".join(text.split())[:30] for text in view.texts(worded[:_EXAMPLES_FROM])))
        if UNCALCULATED in examples:
            screen.drop(f"{label} is a formula that was never calculated", view.containing(UNCALCULATED))
            examples.remove(UNCALCULATED)
            advice = f"{field.table.source.name} has formulas that were never calculated. Open and save it in Excel."
            self.findings.append(Finding("uncalculated_formulas", advice))
        quoted = [f'"{example}"' for example in examples[:3]] + (["others"] if len(examples) > 3 else [])
        screen.drop(f"{label} is not a number ({listing(quoted)})", gaps)


def _spelling_findings(view: ColumnView) -> Iterator[Finding]:
    field = view.field
    if isinstance(field.cells, Durations):
        yield Finding("durations", f"{field.name} holds durations, which are read as seconds.")
    example = field.table.assumed.get(field.own_name)
    # Three decimals after a point are how programs write; only the rarer cases deserve a word.
    if example and ("," in example or field.table.reading.separator != ","):
        value = numerals.spell(numerals.parse(example, "."))
        yield Finding("decimal_assumed", f"{field.name} is read with a decimal point, so {example} is {value}.")
    if field.cells.kind == "number" and any("%" in cell and numerals.is_number(cell) for cell in field.cells.sample()):
        yield Finding("percent_signs", f"{field.name} has percent signs and is read as fractions, so 5% is 0.05.")
