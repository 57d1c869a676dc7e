"""Changes of a Spec that reach beyond one setting."""

from dataclasses import replace

from regscope.base.options import changed, with_defaults
from regscope.data.source import Inputs, Purpose, Source
from regscope.study.spec import Spec


def without_columns(spec: Spec) -> Spec:
    """Without whatever names a column. Exclusions stay, as they find their rows by themselves."""
    return with_defaults(spec, lambda option: option.names)


def with_source(spec: Spec, source: Source, purpose: Purpose) -> Spec:
    """With one more file. It takes the place of any earlier file of actuals or history."""
    if purpose == "rows":
        source = replace(source, reading=spec.inputs.main.reading)
    return replace(with_source_roles(spec, purpose), inputs=Inputs.of([*spec.inputs.entries, (purpose, source)]))


def with_source_roles(spec: Spec, purpose: Purpose) -> Spec:
    """With those roles open to a guess again that a file of this purpose may fill or change."""
    roles = spec.roles
    if purpose == "rows":
        roles = roles.without_guesses(
            but=[role for role in ("actual", "predicted", "features", "order") if getattr(roles, role)]
        )
    elif purpose == "history":
        roles = roles.choosing(series=roles.series or None)
    elif purpose != "lookup":
        actual = None if purpose == "actuals" else roles.actual
        roles = roles.without_guesses().choosing(actual=actual, predicted=None, features=None, keys=roles.keys or None)
        return changed(replace(spec, roles=roles), {"fitting": {"methods": ()}})
    return replace(spec, roles=roles)


def without_source(spec: Spec, place: int) -> Spec:
    """Without the input at that place. The columns are guessed again, unless it only gave more rows."""
    purpose = spec.inputs.entries[place][0]
    inputs = spec.inputs.with_sources(None if at == place else source for at, source in enumerate(spec.inputs.sources))
    if purpose in ("rows", "history"):
        return replace(spec, inputs=inputs, roles=with_source_roles(spec, purpose).roles.choosing(files_as=None))
    if purpose == "lookup":
        return replace(spec, inputs=inputs, roles=spec.roles.choosing(lookup_keys=None), by="")
    return replace(without_columns(spec), inputs=inputs)


def with_work_of(ours: Spec, theirs: Spec, base: Spec | None) -> Spec:
    """Our settings, with the exclusions and notes that someone else has added since both started from `base`."""
    known, old_notes = ((), "") if base is None else (base.exclusions, base.notes)
    exclusions = (*ours.exclusions, *(found for found in theirs.exclusions if found not in (*known, *ours.exclusions)))
    notes = ours.notes
    if theirs.notes != old_notes and theirs.notes not in notes:
        notes = (
            theirs.notes if notes == old_notes else f"{notes}\n\n{theirs.notes.removeprefix(old_notes).strip()}".strip()
        )
    return replace(ours, exclusions=exclusions, notes=notes)
