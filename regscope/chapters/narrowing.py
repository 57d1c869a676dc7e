"""Tables of many metrics, cut down to the width of a page."""

from collections.abc import Sequence
from dataclasses import replace

from regscope.analysis.requirements import REQUIREMENTS
from regscope.base.formatting import DASH
from regscope.chapters.blocks import Grid
from regscope.metrics.families.losses import COST
from regscope.study.result import Result

# The keys of the metrics that are kept first.
TO_CHOOSE_A_MODEL = ("mae", "rmse", "wape", "percent_bias", "r2", "mean_error", "medae")
TO_SHOW_OUTLIERS = ("mae", "rmse", "r2", "medae", "rmsle", "mse")
MOST_METRICS, LETTERS_PER_METRIC = 7, 12


def narrowed(grid: Grid, result: Result, preferred: Sequence[str], least: int = 6) -> Grid:
    """The main metric, and any that the user has asked for, always stay."""
    asked = {result.metric.key, *result.spec.also, *(wanted.metric.key for wanted in result[REQUIREMENTS])}
    asked |= {COST.key} if result.spec.parameters.has_costs else set()
    keys = {at: title.metric.key for at, title in enumerate(grid.header) if title.metric}
    labels = [at for at in range(len(grid.header)) if at not in keys]
    defined = [at for at in keys if keys[at] in asked or any(row[at].text not in ("", DASH) for row in grid.rows)]
    letters = sum(max(len(row[at].text) for row in grid.rows) for at in labels)
    most = max(MOST_METRICS - letters // LETTERS_PER_METRIC, least, len(asked))
    order = [*asked, *preferred, *keys.values()]
    kept = sorted([*labels, *sorted(defined, key=lambda at: order.index(keys[at]))[:most]])
    cut = " The workbook export has further metrics." if len(defined) > most else ""
    rows = [[row[at] for at in kept] for row in grid.rows if any(row[at].text for at in kept if at in keys)]
    return replace(grid, header=[grid.header[at] for at in kept], rows=rows, caption=(grid.caption + cut).strip())
