"""The table that each source gives: its layout, how its files are put together, and what is looked up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regscope.base.errors import InputError
from regscope.data.build.builder import Builder
from regscope.data.infer import several_files
from regscope.data.infer.lookups import infer_lookup, pinned_keys
from regscope.data.infer.shapes import ShapeRules, numbered_columns
from regscope.data.names import fold
from regscope.data.plan import Choices, Decision, Plan, SourcePlan
from regscope.data.source import Purpose


def infer_sources(builder: Builder, choices: Choices) -> Plan:
    roles = choices.roles
    # No other role changes a layout, and recognising one may take a look at every row.
    key = builder.files, choices.inputs, roles.ignored, roles.horizon, bool(roles.actual), numbered_columns(roles)
    plan = Plan(choices, builder.cache.get(("table", "shapes"), key, lambda: _shapes(builder, choices)))
    plan = replace(plan, sources=tuple(_with_append(builder, plan, source) for source in plan.sources))
    if (append := plan.sources[0].append) is not None:
        plan = plan.decide(files_as=Decision(append.value.files_as, append.reason, append.given))
    return _with_lookups(builder, plan)


def _shapes(builder: Builder, choices: Choices) -> tuple[SourcePlan, ...]:
    sources = list(_sources(builder, choices))
    joined = [builder.read(source)[0] for source in sources if source.purpose not in ("lookup", "history")]
    for place, source in enumerate(sources):
        if source.purpose != "lookup":
            where = None if source.purpose == "history" else place
            rules = (
                ShapeRules(builder, table, source.purpose, joined, where, choices) for table in builder.read(source)
            )
            sources[place] = replace(source, shapes=tuple(rule.infer() for rule in rules))
    is_forced = any(table.source.reading.reshape for table in joined)
    if is_forced and not any(shape.value for source in sources for shape in source.shapes):
        raise InputError(
            f"{joined[0].source.name} cannot be reshaped: no column such as Key figure names its actuals and "
            "forecasts, and no second file has the same periods across its columns."
        )
    return tuple(sources)


def _sources(builder: Builder, choices: Choices) -> Iterator[SourcePlan]:
    """The files of each table. Those that each have predictions of their own are joined, and not appended."""
    tables: list[tuple[Purpose, list[tuple[int, int]]]] = []
    named = [source.path for purpose, source in choices.inputs.entries if purpose not in ("rows", "predictions")]
    for place, (purpose, _) in enumerate(choices.inputs.entries):
        files = builder.files[place].tables
        # A folder may also hold the truth or the lookup table.
        members = [(place, turn) for turn, file in enumerate(files) if not files[1:] or file.source.path not in named]
        if purpose == "rows" and tables:
            tables[0][1].extend(members)
        else:
            tables.append((purpose, members or [(place, 0)]))
    for purpose, members in tables:
        files = tuple(builder.files[place].tables[turn] for place, turn in members)
        if files[1:] and (purpose == "predictions" or (purpose == "rows" and several_files.each_has_a_model(files))):
            tables += [("predictions", [member]) for member in members[1:]]
            del members[1:]
    order = ("rows", "actuals", "predictions", "lookup", "history")
    for purpose, members in sorted(tables, key=lambda table: order.index(table[0])):
        yield SourcePlan(purpose, tuple(members), (Decision(None),) * len(members))


def _with_append(builder: Builder, plan: Plan, source: SourcePlan) -> SourcePlan:
    if len(source.files) == 1:
        return source
    tables, roles = builder.shaped(source), plan.choices.roles
    # Sheets of other months differ until they are reshaped, and forecasts with other levels only from then on.
    if several_files.odd_file(builder.read(source)) and (odd := several_files.odd_file(tables)):
        raise several_files.unlike_columns(tables[0], odd)
    stacked = builder.stacked(source, several_files.free_name(tables))
    rules = several_files.FileRules(stacked, tables, roles, source.purpose, plan.choices.inputs.truth is not None)
    return replace(source, append=rules.infer(roles.files_as if source.purpose == "rows" else None))


def _with_lookups(builder: Builder, plan: Plan) -> Plan:
    """In turn, so that one lookup may go by a column of an earlier one."""
    given, pinned = plan.choices.roles.lookup_keys, []
    for place, source in enumerate(plan.sources):
        if source.purpose == "lookup":
            lookup = infer_lookup(builder.widened(plan), builder.table(source), given or ())
            plan = replace(
                plan, sources=(*plan.sources[:place], replace(source, lookup=lookup), *plan.sources[place + 1 :])
            )
            pinned += pinned_keys(builder.table(source), lookup.value)
    _refuse_unused(given or (), pinned)
    return plan.decide(lookup_keys=Decision(tuple(pinned), given=bool(given))) if pinned else plan


def _refuse_unused(given: Sequence[str], pinned: Sequence[str]) -> None:
    for key in given:
        ours, _, theirs = fold(key).partition("=")
        if not any(f":{fold(used)}".endswith(f":{ours if ours == theirs else fold(key)}") for used in pinned):
            raise InputError(f'No lookup table and the rows both have a column "{key}".', "Use --lookup-key COL=OTHER.")
