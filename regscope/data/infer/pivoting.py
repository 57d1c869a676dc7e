"""Whether the rows of a table repeat for each model, and which rows are the same observation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from regscope.base.errors import Question
from regscope.base.formatting import listing
from regscope.data import vocabulary
from regscope.data.build.builder import Builder
from regscope.data.infer.determines import chance_of_agreeing, determines
from regscope.data.infer.keys import key_sets
from regscope.data.infer.long_layout import LongLayout
from regscope.data.infer.settings import is_parameter, marks_repeats
from regscope.data.plan import Plan
from regscope.data.steps import PivotModels
from regscope.data.tables.fields import Field
from regscope.data.tables.keys import Key, first_repeat


class PivotRules:
    """The layout's columns are said or thought to name the models. With `insisted`, they are known to."""

    def __init__(
        self,
        builder: Builder,
        plan: Plan,
        layout: LongLayout,
        actual: Field,
        predicted: Sequence[Field],
        insisted: bool,
    ) -> None:
        self._catalog, self._join, self._roles = builder.columns(plan)[0], builder.join(plan), plan.choices.roles
        self._layout, self._actual, self._insisted = layout, actual, insisted
        first, *settings = layout.columns
        # With no search for settings, a number names its model as it stands.
        numbered = [first] if self._roles.model_settings != () and is_parameter(first) else []
        unnamed = [
            field
            for field in settings
            if not vocabulary.model_column_rank(field.heading) and field.own_name != field.table.file_column
        ]
        self._step = PivotModels(_names(layout.columns), parameters=_names([*numbered, *unnamed]))
        self.rows = builder.model_rows(plan, self._step)
        self._candidates = [
            field for field in self._catalog.within(0) if field not in (*layout.columns, actual, *predicted)
        ]

    def infer(self) -> PivotModels | None:
        """None where the columns were only guessed, and the rows turn out not to repeat for each model."""
        if not self._insisted and self.rows.model_count < 2:
            return None
        keys: Sequence[Field] = ()
        if self._join.codes is None and not self._roles.by_position:
            keys = self._layout.keys or [*map(self._catalog.find, self._roles.keys or ())] or self._guess_keys()
            if not keys and not self._are_in_step():
                if self._insisted or self._share_actuals():
                    raise self._question()
                return None
        observations = self.rows.observations(keys)
        if not self._insisted and not len(first_repeat(observations, 0)):
            return None
        return replace(self._step, keys=_names(keys), in_turns=self._are_in_turns(self.rows.pairs(observations)[0]))

    def _guess_keys(self) -> list[Field]:
        """Columns that stand once for each model, and under which the models have the same actual."""
        candidates = [
            field
            for field in self._candidates
            if vocabulary.model_column_rank(field.heading) < 2 and field.own_name != field.table.file_column
        ]
        counters: list[list[Key]] = [[[field]] for field in candidates if field.counts_rows]
        values = self._actual.numbers(ask=False)
        for attempt in chain(key_sets([[field] for field in candidates]), counters):
            keys = [key[0] for key in attempt]
            codes = self.rows.observations(keys)
            rows = np.flatnonzero((codes >= 0) & np.isfinite(values))
            if not len(rows) or len(first_repeat(*self.rows.pairs(codes))):
                continue
            repeats = len(rows) - np.count_nonzero(np.bincount(codes[rows]))
            if self.rows.model_count == 1 or (4 * repeats >= len(rows) and determines(codes[rows], values[rows], 0.5)):
                return keys
        return []

    def _are_in_step(self) -> bool:
        """Whether every model has the same actuals in the same order, so that no key is needed."""
        codes, sizes = self.rows.observations(()), self.rows.sizes[self.rows.sizes > 0]
        if self._actual.place or np.ptp(sizes):
            return False
        actuals = self._actual.numbers(ask=False)[codes >= 0]
        are_files = self._layout.columns[-1].own_name == self._catalog.tables[0].file_column
        # Among sorted or mostly equal actuals, rows may have changed places unseen.
        is_telling = sizes[0] >= 20 and chance_of_agreeing(actuals) < 0.1 and not _is_sorted(actuals[: sizes[0]])
        ids = (
            field.categories.codes[:-1][codes >= 0]
            for field in self._candidates
            if field.is_id and not field.counts_rows
        )
        is_telling = is_telling or any(
            chance_of_agreeing(id_) < 0.1 and determines(codes[codes >= 0], id_, 1) for id_ in ids
        )
        return (are_files or is_telling) and determines(codes[codes >= 0], actuals, 0.9 if are_files else 1)

    def _share_actuals(self) -> bool:
        values = self._actual.numbers(ask=False)
        first, second = (np.unique(values[self.rows.models == model]) for model in np.argsort(self.rows.sizes)[-2:])
        return len(np.intersect1d(first, second)) >= 0.8 * max(len(first), len(second), 2)

    def _are_in_turns(self, pairs: np.ndarray) -> bool:
        """Whether the models predict most keys several times, as over folds.

        A few repeats are slips, and repeats with other actuals lack a key: both are left to be refused.
        """
        rows = np.flatnonzero(pairs >= 0)
        counts = np.bincount(pairs[rows])
        if 2 * np.count_nonzero(counts > 1) <= np.count_nonzero(counts):
            return False
        if self._actual.place == 0:
            return determines(pairs[rows], self._actual.numbers(ask=False)[rows], 1)
        return self._join.codes is not None and any(map(marks_repeats, self._catalog.within(0)))

    def _question(self) -> Question:
        choices = _names(self._candidates)
        return Question(
            f"Each row of {self._catalog.tables[0].source.name} is for one "
            f"{listing(column.own_name for column in self._layout.columns)}. Which columns tell "
            "which rows are the same observation? "
            + (f"The candidates are {listing(choices, 12)}." if choices else "It has no column left for that."),
            "Name them with --key, or use --by-position if every model has its rows in the same order.",
            "keys",
            choices,
        )


def _is_sorted(values: np.ndarray) -> bool:
    return bool((np.diff(values) >= 0).all() or (np.diff(values) <= 0).all())


def _names(fields: Sequence[Field]) -> tuple[str, ...]:
    return tuple(field.name for field in fields)
