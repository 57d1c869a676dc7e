"""Turning the options of the command line, which are also the keywords of `review`, into a Spec."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from regscope.base.cache import Cache
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.base.options import Setting, changed, settings_of
from regscope.data.source import OWN_READING, TRUTH_READING, Inputs, Reading, Roles, Source
from regscope.project.editing import with_source_roles
from regscope.study.spec import PROJECT_SUFFIX, Spec

if TYPE_CHECKING:
    from regscope.data.source import Data

PLURALS = {
    "features": "feature",
    "keys": "key",
    "fits": "fit",
    "quantile_columns": "quantile_column",
    "lookups": "lookup",
}


def build_spec(data: Data | Sequence[Data], options: Mapping[str, Any]) -> Spec:
    """The Spec of a data file, a folder, a frame, a list of those, or a project, under the options."""
    if isinstance(data, list | tuple) and data:
        return build_spec(data[0], {**options, "append": [*data[1:], *_items(options.get("append") or ())] or None})
    if isinstance(data, str | os.PathLike) and Path(data).suffix.lower() == PROJECT_SUFFIX:
        from regscope.project.storage import open_unchanged

        return with_options(open_unchanged(Path(data)), options)
    return with_options(Spec(Inputs(Source.of_data(cast("Data", data), "data"))), options)


def with_options(saved: Spec, options: Mapping[str, Any]) -> Spec:
    """The Spec with each option that is not None laid over it."""
    spec = _overlaid(saved, options)
    is_numbered = any(exclusion.marks is None for exclusion in saved.exclusions)
    if is_numbered and (spec.inputs, spec.roles) != (saved.inputs, saved.roles):
        # The options may give rows other numbers, so the excluded ones are first identified as they were saved.
        from regscope.study.exclusions import identified
        from regscope.study.run import whole_of

        with suppress(InputError):  # the options may be what mends the project
            exclusions = identified(whole_of(saved, Cache()), saved.exclusions)
            return _overlaid(replace(saved, exclusions=exclusions), options)
    return spec


def _overlaid(saved: Spec, options: Mapping[str, Any]) -> Spec:
    given = {PLURALS.get(name, name): value for name, value in options.items() if value is not None}
    chosen = [name for name, setting in settings_of(Roles).items() if setting.keyword in given]
    if given.get("append") is not None:
        saved = with_source_roles(saved, "rows")
    baseline = given.pop("baseline", None)
    if baseline is not None or given.get("latest"):  # either takes the place of what a project has
        saved = replace(saved, baseline=None, latest=0)
    spec: Spec = replace(_applied(saved, given), inputs=_inputs(saved.inputs, given))
    if baseline is not None and not (isinstance(baseline, str) and baseline == "none"):
        from regscope.project.storage import baseline_of

        spec = replace(spec, baseline=baseline_of(baseline, spec))
    if spec.across and not spec.by:
        raise InputError("A two-way table needs a column for its rows too.", "Give it with --by.")
    if given:
        raise TypeError(f"unknown option {next(iter(given))!r}")
    # A project's formulas stay, as its roles may name them.
    derived = {**dict(saved.roles.derived), **dict(spec.roles.derived)}
    if len(dict(spec.roles.derived)) < len(spec.roles.derived):
        raise InputError("Two formulas have the same name.")
    roles = spec.roles.choosing(**{name: getattr(spec.roles, name) for name in chosen})
    return replace(spec, roles=replace(roles, derived=tuple(derived.items())))


def _applied(record: Any, given: dict[str, Any]) -> Any:
    """The record under those of the options that it declares. They are taken out of `given`."""
    settings = settings_of(record)
    chosen = [setting for setting in settings.values() if setting.option.help and setting.keyword in given]
    cleared = [settings[setting.option.clears].change(None) for setting in chosen if setting.option.clears]
    return changed(record, *cleared, *(s.change(_value(s, given.pop(s.keyword), s.of(record))) for s in chosen))


def _value(setting: Setting, given: Any, earlier: Any) -> Any:
    def read(item: Any) -> Any:
        try:
            return setting.option.read(item)
        except ValueError as wanted:
            raise InputError(f"{setting.keyword} takes {wanted}, not {item!r}.") from None

    if setting.option.once:
        if len(items := list(_items(given))) != 1:
            named = listing(map(str, items)) or "none"
            raise InputError(f"A review has one {setting.keyword}, not {named}.", f"Give --{setting.keyword} once.")
        return read(items[0])
    if not setting.option.repeated:
        return read(given)
    if len(setting.option.parts) > 1 and isinstance(given, tuple | list) and given and isinstance(given[0], str):
        given = [given]
    values = tuple(dict.fromkeys(value for value in map(read, _items(given)) if value is not None))
    if setting.option.append is None:
        return values
    return (*earlier, setting.option.append(values)) if values else earlier


def _items(given: Any) -> Iterable[Any]:
    if isinstance(given, Mapping):
        return given.items()
    single = isinstance(given, str) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) > 1
    return [given] if single else given


def _inputs(saved: Inputs, given: dict[str, Any]) -> Inputs:
    inputs: Inputs = _applied(saved, given)
    # Further files add to a project's own, and are read as its first is.
    added = (replace(source, reading=saved.main.reading) for source in inputs.more if inputs.more != saved.more)
    inputs = replace(inputs, more=(*saved.more, *added))
    main = {name: given.pop(name) for name in settings_of(Reading) if name in given}
    shared = {name: value for name, value in main.items() if name not in OWN_READING}
    truth = {name: given.pop(f"truth_{name}") for name in TRUTH_READING if f"truth_{name}" in given}
    if truth and inputs.truth is None:
        raise InputError("Options for reading the truth file need a truth file.", "Name it with --truth.")
    readings = {"rows": main, "actuals": shared | truth}
    return inputs.with_sources(
        replace(source, reading=_applied(source.reading, dict(readings.get(purpose, shared))))
        for purpose, source in inputs.entries
    )
