"""Which columns match the rows of one file to those of another."""

from collections.abc import Iterator, Sequence

import numpy as np

from regscope.base.errors import InputError, Question
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.data.build.join import forecast_codes
from regscope.data.build.repeats import partners_in
from regscope.data.infer.settings import dates_a_forecast, marks_repeats
from regscope.data.names import fold
from regscope.data.plan import Decision, chosen
from regscope.data.source import Roles
from regscope.data.steps import JoinOn
from regscope.data.tables.catalog import Catalog
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Coder, Key, first_repeat

_MOST_SINGLE_KEYS = 8


class JoinRules:
    """`models` are the columns that may name the model of each row of the main table."""

    def __init__(self, catalog: Catalog, roles: Roles, models: Sequence[Field], coder: Coder) -> None:
        self._catalog, self._roles, self._models, self._coder = catalog, roles, models, coder
        self._places = range(len(catalog.tables))
        given = [field for name in (roles.origin, roles.horizon) if name for field in catalog.matching(name, [0])]
        # Origins and horizons that some other file lacks cannot be part of the key.
        self._vantages = [
            field
            for field in catalog.within(0)
            if (field in given or dates_a_forecast(field)) and not self._in_every_table(field)
        ]

    def infer(self) -> Decision[JoinOn]:
        roles, main = self._roles, self._catalog.within(0)
        if roles.by_position:
            return chosen(JoinOn(model_columns=tuple(field.name for field in self._models)))
        keys = [self._named_key(name) for name in roles.keys or ()] or self._beyond_doubt(self._guess())
        step = JoinOn(
            tuple(tuple(field.own_name for field in key) for key in keys),
            tuple(field.name for field in self._vantages),
            tuple(field.name for field in main if marks_repeats(field) or field.own_name == field.table.file_column),
        )
        return chosen(step) if roles.keys else Decision(step, "the files share it, and it tells their rows apart")

    def _in_every_table(self, field: Field) -> Key:
        """The columns of that name, or none if some table lacks one."""
        key = self._catalog.matching(field.own_name, self._places)
        return key if len(key) == len(self._places) else []

    def _named_key(self, name: str) -> Key:
        """The column of that name in every table; in a table without one, the column with the same labels."""
        catalog, names = self._catalog, name.split("=")
        if len(names) == len(self._places) and not catalog.matching(name, [0]):  # each file's own name for it
            key = [catalog.find(part, place) for place, part in enumerate(names)]
            if [field.place for field in key] == list(self._places):
                return key
        known, key = catalog.find(name), []
        for place in self._places:
            fields = catalog.matching(known.own_name, [place]) if known.heading else [known] * (place == known.place)
            if not fields and known in (dates := self._dates_named_apart(())):
                fields = [dates[place]]
            if not (fields := fields or same_labels(known, catalog.within(place))):
                hint = "Where the files name the key differently, use --key NAME=OTHER."
                raise InputError(catalog.unknown(name, [place]).message, hint)
            key.append(fields[0])
        return key

    def _shared(self) -> list[Key]:
        """The columns that every file has: by their name or, failing any, by their labels."""
        catalog, roles = self._catalog, self._roles
        taken = {fold(name) for name in (roles.actual or "", *(roles.predicted or ()))}
        free = [
            field
            for field in catalog.within(0)
            if field not in self._models and field.own_name != field.table.file_column
        ]
        named = [field for field in free if fold(field.own_name) not in taken and field.heading == field.own_name]
        if shared := list(filter(None, map(self._in_every_table, named))):
            return shared
        labels = [field for field in free if field.cells.kind != "number"][:5]
        alike = {field: [same_labels(field, catalog.within(place)) for place in self._places[1:]] for field in labels}
        return [[field, *(fields[0] for fields in others)] for field, others in alike.items() if all(others)]

    def _with_labels_named_apart(self, shared: list[Key], dates: Key) -> list[Key]:
        """With the columns of text that only their labels pair, such as target and target_variable."""
        taken = {field for key in shared for field in key}
        texts = [
            [f for f in self._catalog.within(at) if f.cells.kind == "text" and f not in taken] for at in self._places
        ]
        # Matching labels takes a look at every row, so it is done only where a file is to tell targets apart.
        named = [field for field in texts[0] if "target" in vocabulary.words(field.heading)]
        keys = [[field, *(f for others in texts[1:] for f in same_labels(field, others)[:1])] for field in named]
        keys = [key for key in keys if len(key) == len(self._places)]
        return [*shared, *filter(None, [dates]), *keys] if keys else []

    def _guess(self) -> list[Key]:
        shared = self._shared()
        dates = self._dates_named_apart(shared)
        with_dates = [keys for keys in key_sets([*shared, dates]) if dates in keys] if dates else []
        attempts = [*key_sets(shared), *with_dates, *key_sets(self._with_labels_named_apart(shared, dates))]
        times = [key for key in (*shared, dates) if key and _is_a_target_date(key[0])]
        doubt: Question | None = None
        for keys in attempts:
            try:
                if self._is_key(keys, has_the_time=all(key in keys for key in times)):
                    return keys
            except Question as question:
                doubt = doubt or question
        if doubt:
            raise doubt
        # With repeats let pass, too few columns could pair the wrong rows, so the most are tried first.
        if keys := next(
            filter(self._is_key_despite_repeats, sorted(with_dates or attempts, key=len, reverse=True)), []
        ):
            return keys
        if attempts and attempts[0][0][0].is_id:
            return attempts[0]  # plainly the key, so its repeats or mismatches are the thing to report
        raise self._question(shared)

    def _beyond_doubt(self, keys: list[Key]) -> list[Key]:
        """Dates that only their values pair may as well be the days on which the forecasts were made."""
        for key in (key for key in keys if _is_a_target_date(key[0]) and fold(key[0].heading) != fold(key[1].heading)):
            dates = same_labels(key[1], [field for field in self._catalog.within(0) if _is_a_target_date(field)])
            if len(dates) > 1 and len(self._places) == 2:
                dates.sort(key=lambda field: -np.nanmean(field.cells.values()))
                choices = [f"{field.own_name}={key[1].own_name}" for field in dates]
                others = [
                    "=".join(dict.fromkeys(f.own_name for f in other)) for other in keys if other[1] is not key[1]
                ]
                raise Question(
                    f"Both {listing(field.name for field in dates)} match {key[1].name}. Which columns match the rows?",
                    f"Name each with --key, as in --key {choices[0]}.",
                    "keys",
                    [*choices, *others],
                    best=[choices[0], *others],
                )
        return keys

    def _is_key(self, keys: Sequence[Key], has_the_time: bool) -> bool:
        """Forecasts share an actual only if it is the actual of their date."""
        codes = self._coder.codes(keys)
        main = forecast_codes(self._coder, codes, self._vantages) if has_the_time else codes.of[0]
        unique = not any(len(first_repeat(part, codes.size)) for part in [main, *codes.of[1:]][bool(self._models) :])
        return unique and all(np.isin(part[part >= 0], codes.of[0]).any() for part in codes.of[1:])

    def _is_key_despite_repeats(self, keys: Sequence[Key]) -> bool:
        """Whether the files match, and the repeats in use are copies or few. Those that differ are refused later."""
        codes = self._coder.codes(keys)
        if not self._models and len(first_repeat(forecast_codes(self._coder, codes, self._vantages), codes.size)):
            return False
        for place in self._places[1:]:
            partners, repeats = partners_in(codes, place)
            numbers = [
                field for field in self._catalog.within(place) if field.cells.kind == "number" and not field.is_id
            ]
            matched = len(np.unique(partners[partners >= 0]))
            if not matched or (2 * len(repeats.later) > matched and not repeats.agree_on(numbers)):
                return False
        return True

    def _dates_named_apart(self, shared: Sequence[Key]) -> list[Field]:
        """Each file's only date that is not an origin, such as target_end_date and date."""
        if any(_is_a_target_date(key[0]) for key in shared):
            return []
        dates = [
            [field for field in self._catalog.within(place) if _is_a_target_date(field) and field not in self._vantages]
            for place in self._places
        ]
        return [fields[0] for fields in dates] if all(len(fields) == 1 for fields in dates) else []

    def _question(self, shared: Sequence[Key]) -> InputError:
        catalog = self._catalog
        # Actuals that name no target would be scored against the forecasts of every one.
        for column in catalog.matching("target", [0]) if catalog.truth and self._vantages else ():
            labels = sorted(set(column.cells.sample())) if column.cells.kind == "text" else []
            if len(labels) > 1 and not dates_a_forecast(column) and all(key[0] is not column for key in shared):
                return InputError(
                    f"{column.table.source.name} forecasts several targets ({listing(labels, 4)}), and "
                    f"{catalog.tables[catalog.truth].source.name} has no target column. "
                    "Add one, or keep only the forecasts of one target.",
                    "If it has one under another name, give every key, as in --key target=OTHER.",
                )
        choices = [key[0].name for key in shared] or [column.name for column in catalog.within(0)]
        files = listing(table.source.name for table in catalog.tables)
        return Question(
            f"Which column matches the rows of {files}? "
            + (f"They share {listing(choices, 12)}." if shared else "They share no column name."),
            "Name it with --key, or use --by-position if the rows are in the same order.",
            "keys",
            choices,
        )


def same_labels(known: Field, fields: Sequence[Field]) -> list[Field]:
    """Numbers are left out: two columns that count from 1 need not count the same things."""
    if known.cells.kind == "number":
        return []
    alike = []
    for other in fields:
        if other.cells.kind == known.cells.kind:
            ours, theirs = (part[part >= 0] for part in Coder().codes([[known, other]]).of)
            if 2 * len(np.intersect1d(ours, theirs)) > min(len(np.unique(ours)), len(np.unique(theirs))):
                alike.append(other)
    return alike


def _is_a_target_date(column: Field) -> bool:
    return column.cells.kind == "date" and not vocabulary.names_an_origin(column.heading)


def _key_kind(field: Field, has_an_id: bool) -> str:
    """A store or an item is numbered rather than measured, and is the id where nothing else is."""
    is_a_unit = vocabulary.names_a_unit(field.heading)
    if field.is_id or (is_a_unit and not has_an_id):
        return "id"
    if field.cells.kind != "number":
        return "time" if field.cells.kind == "date" else "label"
    if is_a_unit or fold(field.heading) == "location":
        return "label"
    return "period" if vocabulary.names_a_period(field.heading) else ""


def key_sets(keys: Sequence[Key]) -> Iterator[list[Key]]:
    """Sets of columns that may identify a row, likeliest first."""
    keys = [key for key in keys if not key[0].counts_rows]
    has_an_id = any(key[0].is_id for key in keys)
    ids, times, periods, labels = (
        [key for key in keys if _key_kind(key[0], has_an_id) == kind] for kind in ("id", "time", "period", "label")
    )
    tried: list[list[Key]] = []
    singles = [[key] for key in (ids + times + labels)[:_MOST_SINGLE_KEYS]]
    for attempt in (ids + times, ids + times + periods, ids + times + periods + labels, *singles):
        if attempt and attempt not in tried:
            tried.append(attempt)
            yield attempt
