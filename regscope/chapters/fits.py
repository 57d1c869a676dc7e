"""The lines that were fitted."""

from regscope.base.formatting import brief, counted
from regscope.chapters.blocks import Cell, Grid
from regscope.chapters.chapter import Chapter, Json, by_model, values_json
from regscope.study.result import Result


def fit_table(result: Result) -> Grid | None:
    lines = result.cohort.lines
    if not lines:
        return None
    expanded = [line.expanded() for line in lines.values()]
    terms = ["Intercept", *next(iter(lines.values())).basis.terms]
    columns = [[intercept, *coefficients] for intercept, coefficients in expanded]
    rows = [[Cell(term), *(Cell(brief(c[index], 6), c[index]) for c in columns)] for index, term in enumerate(terms)]
    references = next(iter(lines.values())).basis.references
    notes = [
        _held_out(result),
        *(f"The terms of {name} are differences from {name}={label}." for name, label in references.items()),
        *(finding.text for finding in result.cohort.unseen_categories()),
    ]
    return Grid("Coefficients", [Cell("Term"), *map(Cell, lines)], rows, " ".join(notes))


def equation(result: Result, name: str) -> str:
    line = result.cohort.lines[name]
    intercept, coefficients = line.expanded()
    pairs = list(zip(coefficients, line.basis.terms, strict=True))
    terms = [f"{'−' if value < 0 else '+'} {brief(abs(value), 4)} × {term}" for value, term in pairs]
    return " ".join([f"{name} = {brief(intercept, 4)}", *(terms if len(terms) <= 12 else [*terms[:12], "…"])])


def _held_out(result: Result) -> str:
    cohort, order = result.cohort, result.dataset.roles.order
    if cohort.held_out is None:
        return "No rows are kept for testing."
    how = f"the last by {order}" if order else f"seed {cohort.fitting.seed}"
    return f"{len(cohort.actuals):,} of {counted(len(cohort.whole_actuals), 'row')} are kept for testing; {how}."


def _json(result: Result) -> Json:
    def of_model(name: str) -> Json:
        if (line := result.cohort.lines.get(name)) is None:
            return {}
        intercept, coefficients = line.expanded()
        fit = {
            "intercept": intercept,
            "coefficients": coefficients,
            "terms": line.basis.terms,
            "in_sample": result.cohort.models[name].in_sample,
            "train": values_json(result.scoring.train[name]),
        }
        if line.basis.trained:
            unseen = line.basis.unseen(result.cohort.features(result.cohort.held_out))
            fit["references"] = dict(line.basis.references)
            fit["unseen_rows"] = {feature: int(rows.sum()) for feature, rows in unseen.items()}
        return {"fit": fit}

    return by_model(result, of_model)


FITS = Chapter("Summary", lambda result, _: [fit_table(result)], _json)
