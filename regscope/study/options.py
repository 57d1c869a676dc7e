"""Turning the options of the command line, which are also the keywords of `review`, into a Spec."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regscope.data.source import Frame, Inputs, Source
from regscope.errors import InputError
from regscope.study.spec import PROJECT_SUFFIX, Exclusion, Spec

if TYPE_CHECKING:
    import pandas as pd

    Data = str | os.PathLike[str] | pd.DataFrame

# A sheet, a header row or a separator belongs to one file. The other reading options hold for every file.
OWN_READING = ("sheet", "header_row", "separator")
SHARED_READING = ("decimal", "encoding", "missing", "day_first")
TRUTH_READING = (*OWN_READING, "decimal", "encoding")
SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "spaces": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
PLURALS = {"features": "feature", "keys": "key", "fits": "fit"}


def build_spec(data: Data, options: Mapping[str, Any]) -> Spec:
    """The Spec of a data file, a frame or a project, under the options."""
    if isinstance(data, str | os.PathLike) and Path(data).suffix.lower() == PROJECT_SUFFIX:
        from regscope.study.project import open_unchanged

        return with_options(open_unchanged(Path(data)), options)
    return with_options(Spec(Inputs(_source(data, "data"))), options)


def with_options(saved: Spec, options: Mapping[str, Any]) -> Spec:
    """The Spec with each option that is not None laid over it."""
    given = {PLURALS.get(name, name): value for name, value in options.items() if value is not None}

    def take(*names: str, **renamed: str) -> dict[str, Any]:
        pairs = {**{name: name for name in names}, **renamed}
        return {field: _plain(name, given.pop(name)) for field, name in pairs.items() if name in given}

    spec, inputs = saved, saved.inputs
    truth = _source(given.pop("truth"), "truth") if "truth" in given else inputs.truth
    others = (
        tuple(_source(other, "predictions") for other in _many(given.pop("join"))) if "join" in given else inputs.others
    )
    shared = take(*SHARED_READING)
    truth_reading = take(**{name: f"truth_{name}" for name in TRUTH_READING})
    if truth_reading and truth is None:
        raise InputError("Options for reading the truth file need a truth file.", "Name it with --truth.")
    inputs = Inputs(
        _reading(inputs.main, shared | take(*OWN_READING)),
        truth and _reading(truth, shared | truth_reading),
        tuple(_reading(other, shared) for other in others),
    )
    if "no_intercept" in given:
        given["intercept"] = not given.pop("no_intercept")
    size = take("shift", "factor")
    if size:
        # Either one replaces whichever a project holds.
        size = dict.fromkeys(("shift", "factor")) | size
    excluded = tuple(_whole("exclude", row) for row in _many(given.pop("exclude", ())))
    roles = take(
        "actual",
        "predicted",
        "weight",
        "cluster",
        "order",
        "model_column",
        "by_position",
        features="feature",
        keys="key",
    )
    spec = replace(
        spec,
        inputs=inputs,
        roles=replace(spec.roles, **roles),
        fitting=replace(spec.fitting, **take("degree", "intercept", "holdout", "seed", methods="fit")),
        what_if=replace(spec.what_if, **size, **take("every", "refit")),
        parameters=replace(
            spec.parameters,
            **take("quantile", "huber_delta", "tweedie_power", "season"),
            **_tolerance(given.pop("tolerance", None)),
        ),
        exclusions=(*spec.exclusions, Exclusion(excluded)) if excluded else spec.exclusions,
        **take(
            "metric", "also", "predictors", "by", "cutoff", "independent", requirements="require", corrections="correct"
        ),
    )
    if given:
        raise TypeError(f"unknown option {next(iter(given))!r}")
    if saved.exclusions:
        from regscope.study.project import check_same_rows

        check_same_rows(saved, spec)
    return spec


def _source(data: Data, name: str) -> Source:
    if isinstance(data, str | os.PathLike):
        return Source.of_file(Path(data))
    if not hasattr(data, "iloc"):
        raise TypeError(f"{name} must be a path or a pandas DataFrame, not {type(data).__name__}")
    return Source(name, frame=Frame(data))


def _reading(source: Source, changes: Mapping[str, Any]) -> Source:
    return replace(source, reading=replace(source.reading, **changes))


def _many(value: Any) -> tuple[Any, ...]:
    single = isinstance(value, str) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) > 1
    return (value,) if single else tuple(value)


def _plain(option: str, value: Any) -> Any:
    """An option's value as the Spec holds it."""
    match option.removeprefix("truth_"):
        case "predicted" | "feature" | "key" | "fit" | "also" | "require":
            return tuple(dict.fromkeys(map(str, _many(value))))
        case "missing":
            return tuple(str(code) for code in _many(value) if str(code).lower() != "none")
        case "actual" | "weight" | "by" | "sheet" | "metric" | "decimal" | "encoding":
            return str(value)
        case "cluster" | "order" | "model_column":
            return "" if value == "none" else str(value)
        case "separator":
            return SEPARATORS.get(str(value).lower(), str(value))
        case "degree" | "seed" | "every" | "season" | "header_row":
            return _whole(option, value)
        case "holdout" | "shift" | "factor" | "cutoff" | "quantile" | "huber_delta" | "tweedie_power":
            return _number(option, value)
        case "predictors":
            return tuple((model, _count(count)) for model, count in _pairs(value))
        case "correct":
            return tuple(_pairs(value))
    return value


def _number(option: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{option} takes a number, not {value!r}.") from None


def _whole(option: str, value: Any) -> int:
    # True would pass for row 1, which is never what a mask of rows means.
    if str(value) in ("True", "False") or not (isinstance(value, int) or _number(option, value).is_integer()):
        raise InputError(f"{option} takes a whole number, not {value!r}.")
    return value if isinstance(value, int) else int(float(value))


def _pairs(value: Any) -> list[tuple[str, str]]:
    """From a mapping, or from entries such as "forest=12" and "12"."""
    if isinstance(value, Mapping):
        return [(str(name), str(item)) for name, item in value.items()]
    return [(name, item.strip()) for name, _, item in (str(entry).rpartition("=") for entry in _many(value))]


def _count(text: str) -> int:
    if not text.isdecimal():
        raise InputError(
            f"A predictor count is a whole number of 0 or more, not {text!r}.", "Use --predictors N or COL=N."
        )
    return int(text)


def _tolerance(value: float | str | None) -> dict[str, Any]:
    if value is None:
        return {}
    text = str(value).strip()
    try:
        amount = float(text.removesuffix("%"))
    except ValueError:
        raise InputError(f"The tolerance is an amount such as 5 or a share such as 10%, not {text!r}.") from None
    share = text.endswith("%")
    return {"tolerance": amount / 100 if share else amount, "tolerance_is_share": share}
