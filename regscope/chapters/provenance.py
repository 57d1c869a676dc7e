"""Which rows, files and settings the review rests on: enough to make it again."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from regscope.base.formatting import counted, listing, percent, row_listing
from regscope.base.options import settings_of
from regscope.base.progress import announce
from regscope.base.version import VERSION
from regscope.chapters.blocks import Audience, Block, Cell, Facts, Grid, Prose
from regscope.chapters.chapter import Chapter, Json, by_model, rows_json
from regscope.chapters.headline import dependence
from regscope.chapters.reading import steps_of
from regscope.data.build.dataset import Dataset
from regscope.data.tables.table import Table
from regscope.study.result import Result
from regscope.study.spec import Spec

PURPOSES = {
    "rows": "Source",
    "actuals": "Source of the actuals",
    "predictions": "Source of further predictions",
    "lookup": "Lookup table",
    "history": "Source of the history",
}
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}


def ledger_table(result: Result, most: int = 20) -> Grid:
    cohort = result.cohort
    scored, whole = len(cohort.actuals), len(cohort.whole_actuals)
    rows = [[Cell("Scored"), Cell(f"{scored:,}", scored), Cell("")]]
    if whole > scored:
        rows.append([Cell("Used for training"), Cell(f"{whole - scored:,}", whole - scored), Cell("")])
    for entry in result.ledger:
        where = row_listing(entry.rows[:most].tolist(), entry.count, most)
        where += f" of {entry.source}" if entry.source else ""
        rows.append(
            [
                Cell(
                    f"{'Left out' if entry.kind in ('unusable', 'excluded') else 'Not in this review'}: {entry.reason}"
                ),
                Cell(f"{entry.count:,}", entry.count),
                Cell(where),
            ]
        )
    is_ranked = "ranked " if result.dataset.extent and result.dataset.extent.partial else ""
    caption = f"{counted(result.dataset.read, 'row')} read. All {is_ranked}models are scored on the same rows."
    if shares := coverage_gaps(result.dataset):
        caption += f" Share of rows with a prediction: {', '.join(shares)}."
    return Grid("Rows used and left out", [Cell("What became of them"), Cell("Count"), Cell("Which")], rows, caption)


def coverage_gaps(dataset: Dataset) -> list[str]:
    """As in "vendor 40%", for each model that leaves some actuals without a prediction."""
    return [f"{name} {percent(model.coverage)}" for name, model in dataset.whole.models.items() if model.coverage < 1]


def _source_facts(result: Result) -> Iterator[Facts]:
    """Files go by their names alone: a folder's path is not for whoever receives the report."""
    dataset = result.dataset
    for place, ((purpose, source), files) in enumerate(zip(result.spec.inputs.entries, dataset.files, strict=True)):
        announce(f"Hashing {source.name}")
        names = [table.source.name for table in files.tables]
        pairs = [
            (
                "Folder"
                if names != [source.name]
                else "File"
                if source.path
                else "DataFrame"
                if source.frame
                else "Text",
                source.name,
            ),
            ("Files", listing(names, 40) if names != [source.name] else ""),
            ("Read as", _reading(files.tables)),
            ("Steps", ". ".join(str(step.value) for step in steps_of(dataset.plan, place))),
            ("SHA-256", files.version.digest()),
        ]
        yield Facts(PURPOSES[purpose], [pair for pair in pairs if pair[1]])


def _settings_facts(result: Result) -> Facts:
    assert result.dataset.extent is not None
    spec = replace(
        result.spec,
        roles=result.dataset.roles,
        scope=result.dataset.extent.scope,
        corrections=result.cohort.corrections,
    )
    pairs = [
        (setting.option.label, setting.option.show(setting.of(spec)))
        for setting in settings_of(Spec).values()
        if setting.option.show is not None and (setting.option.always_shown or setting.of(spec) != setting.default)
    ]
    pairing = result.dataset.pairing
    pairs += [(f"Ranges of {model}", "; ".join(pairing.in_words(model))) for model in result.dataset.ranges]
    pairs += [
        ("Other settings", "At their defaults"),
        ("Models", ", ".join(result.models)),
        ("Intervals", f"95%. {dependence(result)}"),
        ("Version", f"RegScope {VERSION}"),
    ]
    return Facts("Settings", [pair for pair in pairs if pair[1]])


def _reading(tables: Sequence[Table]) -> str:
    """How the first was read, with the rows of all."""
    table, rows = tables[0], sum(table.count - len(table.skipped) for table in tables)
    reading = table.reading
    parts = [f"{counted(rows, 'row')} and {counted(len(table.cells), 'column')}"]
    if reading.sheet is not None:
        parts.append(f'sheet "{reading.sheet}"')
    if reading.header_row is not None:
        parts.append(f"header in row {reading.header_row}" if reading.header_row else "no header")
    if reading.visible_rows and table.sheets:
        parts.append("visible rows only")
    if reading.separator:
        parts.append(f"separated by {_SEPARATORS.get(reading.separator, reading.separator)}")
    if reading.decimal:
        parts.append("decimal comma" if reading.decimal == "," else "decimal point")
    if reading.encoding and table.source.path:
        parts.append(reading.encoding)
    if reading.day_first is not None:
        parts.append("day before month" if reading.day_first else "month before day")
    if reading.missing is not None:
        parts.append(f"codes for a missing value: {', '.join(reading.missing) or 'none'}")
    return "; ".join(parts)


def _blocks(result: Result, audience: Audience) -> Iterator[Block]:
    yield ledger_table(result, 3) if audience is Audience.BRIEF else ledger_table(result)
    if audience is not Audience.TERMINAL:
        yield from _source_facts(result)
        settings = _settings_facts(result)
        run_on = " · ".join(f"{label}: {text.removesuffix('.')}" for label, text in settings.pairs)
        yield Prose(f"{settings.title}. {run_on}", quiet=True) if audience is Audience.BRIEF else settings


def _ranges_json(dataset: Dataset, model: str) -> Json:
    ranges = dataset.ranges[model]
    found: Json = {
        "bounds": [{"low": low.name, "high": high.name, "level": at} for at, (low, high) in ranges.bounds.items()],
        "quantiles": [{"column": given.name, "level": at} for at, given in ranges.quantiles.items()],
        "sd": dict(dataset.pairing.sd).get(model),
        "variance": dict(dataset.pairing.variance).get(model),
    }
    return {name: value for name, value in found.items() if value}


def _json(result: Result) -> Json:
    cohort, dataset, roles = result.cohort, result.dataset, result.dataset.roles
    scope = {name: value for name, value in asdict(dataset.extent.scope).items() if value} if dataset.extent else {}
    return {
        "roles": {
            "features": list(roles.features or ()),
            "keys": list(roles.keys or ()),
            **{role: getattr(roles, role) or None for role in ("weight", "cluster", "order", "model_column")},
            **({"model_settings": roles.model_settings} if roles.model_settings else {}),
            **{
                role: name for role in ("split", "target_column", "origin", "horizon") if (name := getattr(roles, role))
            },
            **({"derived": dict(roles.derived)} if roles.derived else {}),
            **({"ignored": dataset.ignored} if roles.ignored else {}),
            **({"series": list(roles.series or ())} if dataset.timeline else {}),
            **({"ranges": {name: _ranges_json(dataset, name) for name in dataset.ranges}} if dataset.ranges else {}),
        },
        **({"scope": scope} if scope else {}),
        "rows": {
            "read": dataset.read,
            "scored": len(cohort.actuals),
            "trained": len(cohort.whole_actuals) - len(cohort.actuals),
            "dropped": [
                {"reason": entry.reason, "count": entry.count, "rows": rows_json(entry.rows)}
                | ({"source": entry.source} if entry.source else {})
                for entry in result.ledger
            ],
        },
        **by_model(result, lambda name: {"coverage": cohort.models[name].coverage}),
    }


PROVENANCE = Chapter("Data and settings", _blocks, _json)
