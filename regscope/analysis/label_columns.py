"""The columns of labels by which a finding may group the rows: those that do not follow from the actual or an error."""

from collections.abc import Iterator

import numpy as np

from regscope.analysis.cohort import Cohort
from regscope.analysis.weak_spots.columns import Searchable, candidate_names, is_categorical, searchable_columns
from regscope.base.arrays import Ints

MOST_COLUMNS, MOST_LABELS = 8, 40


def label_columns(cohort: Cohort, positions: Ints) -> Iterator[Searchable]:
    """Coded at these scored rows. The series' own columns count too, where there are few series."""
    dataset = cohort.dataset
    names = dict.fromkeys((*candidate_names(cohort), *(dataset.roles.series or ())))
    views = {name: view for name in names if is_categorical(view := dataset.view(name)) and not view.is_calendar_part}
    few = [name for name, view in views.items() if view.may_hold_categories(MOST_LABELS)][:MOST_COLUMNS]
    with np.errstate(all="ignore"):
        yield from searchable_columns(cohort, few, positions) if few else ()
