"""The observations before any is judged by its values: which rows of which tables belong together."""

from collections.abc import Iterable

import numpy as np

from regscope.base.arrays import Ints
from regscope.base.errors import InputError
from regscope.data.build.join import Join
from regscope.data.build.ledger import LedgerEntry, Screen
from regscope.data.build.pivot import Pivot, blank_key
from regscope.data.readers.sheet_layout import HIDDEN_ROW
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.column_view import ColumnView, Picks, as_picks
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, combinations, data_rows, first_repeat, repeat_error
from regscope.data.tables.table import MISFIT


class MatchedRows:
    def __init__(self, catalog: Catalog, join: Join, pivot: Pivot | None) -> None:
        self._catalog, self._join, self._pivot = catalog, join, pivot
        main = catalog.tables[0]
        if join.codes and not pivot and len(repeats := first_repeat(join.codes.of[0], join.codes.size)):
            rows = np.flatnonzero(join.codes.of[0] >= 0)
            runs = combinations(Coder(), [*join.folds, *join.vantages], rows, join.codes.of[0][rows])
            if len(first_repeat(runs, 0)):  # no fold, seed, origin or horizon accounts for them
                raise repeat_error([key[0] for key in join.keys], repeats)
        positions = pivot.first if pivot else data_rows(main)
        self.picks: dict[int, Picks] = {0: as_picks(positions)}
        self.picks |= {place: partners[positions] for place, partners in join.partners.items()}
        self.screen = Screen(main.numbers(positions))
        for reason, unused in {**main.set_aside, **(pivot.unplaced if pivot else {})}.items():
            self._enter(reason, unused, 0)
        if join.codes:
            self.screen.drop(blank_key([key[0] for key in join.keys]), join.codes.of[0][positions] < 0)

    def view(self, field: Field) -> ColumnView:
        return ColumnView(field, self.picks[field.place])

    def require_agreement(self, fields: Iterable[Field]) -> None:
        """Refuse a repeated key whose rows differ in any of these columns."""
        for field in fields:
            if len(self.disputed(field)):
                raise self.dispute(field)

    def dispute(self, field: Field) -> InputError:
        """Names the first repeated key whose rows differ in this column."""
        assert self._join.codes is not None
        codes, keys = self._join.codes.of[field.place], [key[field.place] for key in self._join.keys]
        return repeat_error(keys, np.flatnonzero(codes == codes[self.disputed(field).min()]))

    def disputed(self, field: Field) -> Ints:
        """The matched positions of its table for which a row with the same key has another value."""
        repeats = self._join.repeats.get(field.place)
        return repeats.disputed(field) if repeats else np.zeros(0, np.int32)

    def undisputed(self, view: ColumnView) -> ColumnView:
        """The same view where repeated keys agree on the column, and otherwise one with gaps for them."""
        disputed = self.disputed(view.field)
        if not len(disputed):
            return view
        picks = np.asarray(view.picks)
        return ColumnView(view.field, np.where(np.isin(picks, disputed), -1, picks))

    def leading_rows(self) -> Ints | None:
        """For each row of a long table, the number of its observation; 0 for a row that has none."""
        return np.append(self.screen.rows, 0)[self._pivot.observation_at] if self._pivot else None

    def require_partner(self, place: int, screen: Screen) -> None:
        """Take out the observations for which that table has no row."""
        if place:
            name = self._catalog.tables[place].source.name
            screen.drop(f"no row of {name} matches", np.asarray(self.picks[place]) < 0)

    def enter_unmatched(self, places: set[int]) -> Ints:
        """Enter in the ledger the rows of these tables that match no observation.

        Returns the positions of the truth table's rows that nothing predicts.
        """
        tables, codes = self._catalog.tables, self._join.codes
        unpredicted: Ints = np.zeros(0, np.int32)
        counted = np.zeros(codes.size if codes else 0, np.bool_)
        for place in sorted(places - {0}):
            table, partners = tables[place], self._join.partners[place]
            for reason, unused in table.set_aside.items():
                if codes or reason not in (MISFIT, HIDDEN_ROW):  # by position, its partner already stands for it
                    self._enter(reason, unused, place)
            if codes is None:
                continue
            matched = np.zeros(table.count + 1, np.bool_)
            matched[partners] = True
            repeated = self._join.repeats[place].later
            matched[repeated] = True
            self._enter("an earlier row has the same key and values", repeated, place)
            rows = data_rows(table)
            alone = rows[~matched[rows]]
            own = codes.of[place][alone]
            self._enter(blank_key([key[place] for key in self._join.keys]), alone[own < 0], place)
            # A key that the main file lacks is one observation, however many other files have it.
            keyed = alone[own >= 0]
            self._enter(f"no row of {tables[0].source.name} matches", keyed[~counted[own[own >= 0]]], place)
            counted[own[own >= 0]] = True
            if place == self._catalog.truth:
                unpredicted = alone
        return unpredicted

    def _enter(self, reason: str, positions: Ints, place: int) -> None:
        table = self._catalog.tables[place]
        if len(positions):
            self.screen.entries.append(
                LedgerEntry(reason, table.numbers(positions), table.source.name if place else "")
            )
