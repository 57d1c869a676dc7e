"""The command line that reads the files as a proposal does, and asks nothing."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from regscope.base.options import Setting, plainly, settings_of
from regscope.data.range_columns import UNKNOWN_LEVEL, RangeColumns
from regscope.data.source import OWN_READING, TRUTH_READING, Inputs, Reading, Roles, Scope, Source
from regscope.study.exclusions import place
from regscope.study.proposal import Proposal

_FLAGS = {"actuals": "--truth", "predictions": "--join", "lookup": "--lookup", "history": "--history"}
_SEPARATORS = {"\t": "tab", " ": "space"}


def pinning_options(proposal: Proposal) -> list[str]:
    """Every option but those that name files. A search that found nothing is left to find nothing again."""
    spec, roles, dataset = proposal.spec, proposal.plan.roles, proposal.dataset
    roles = replace(
        roles, **{role: getattr(spec.roles, role) for role in proposal.plan.decisions if not getattr(roles, role)}
    )
    if dataset is not None and roles.hidden_models and proposal.plan.pivot:
        roles = replace(roles, predicted=tuple(dict.fromkeys((*(roles.predicted or ()), *dataset.whole.models))))
    records = ((Roles, roles), (RangeColumns, spec.ranges), (Scope, spec.scope), (Reading, spec.inputs.main.reading))
    options = [
        word for kind, record in records for setting in settings_of(kind).values() for word in _words(setting, record)
    ]
    excluded = (row for one in spec.exclusions for row in place(dataset.whole, one).present) if dataset else ()
    return [*options, *_for_other_files(spec.inputs), *(f"--exclude={row}" for row in excluded)]


def command_line(proposal: Proposal) -> str:
    """As this system's shell takes it."""
    files = [
        word
        for purpose, source in proposal.spec.inputs.entries
        for word in (_FLAGS.get(purpose), _path(source))
        if word
    ]
    fits = [word for method in proposal.spec.fitting.methods for word in ("--fit", method)]
    words = ["regscope", "score", *files, *pinning_options(proposal), *fits]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _path(source: Source) -> str:
    return str(source.path or source.name)


def _for_other_files(inputs: Inputs) -> Iterator[str]:
    main = inputs.main.reading
    for name, setting in settings_of(Reading).items():
        if (
            inputs.truth
            and name in TRUTH_READING
            and (name in OWN_READING or setting.of(inputs.truth.reading) != setting.of(main))
        ):
            yield from _words(setting, inputs.truth.reading, "truth_")
        elif name not in OWN_READING and setting.of(main) == setting.default:
            yield from next(filter(None, (_words(setting, source.reading) for source in inputs.sources)), [])


def _words(setting: Setting, record: Any, prefix: str = "") -> list[str]:
    option, value = setting.option, setting.of(record)
    if not option.help or value == setting.default:
        return []
    flag = f"--{prefix}{setting.keyword if value is not False else option.opposite}".replace("_", "-")
    if isinstance(value, bool):
        return [flag]
    if value in ("", ()):
        return [flag, "none"] if option.read is not str else []
    uses = [_values(setting, item) for item in (value if option.repeated else [value])]
    # argparse would take a value that starts with a hyphen for an option.
    return [
        word
        for use in uses
        for word in ([f"{flag}={use[0]}"] if use[0].startswith("-") and not use[1:] else [flag, *use])
    ]


def _values(setting: Setting, item: Any) -> list[str]:
    if len(setting.option.parts) > 1:
        return [UNKNOWN_LEVEL if part is None else plainly(part) for part in item]
    return ["=".join(item) if isinstance(item, tuple) else _SEPARATORS.get(item, str(item))]
