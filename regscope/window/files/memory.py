"""Corrections that the window remembers for files with the same headings. Scripts and projects never see them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings

from regscope.base.errors import InputError
from regscope.data.names import fold
from regscope.data.range_columns import RangeColumns
from regscope.data.source import Roles
from regscope.project.strict_json import Malformed, from_json, to_json
from regscope.study.spec import Spec

if TYPE_CHECKING:
    from regscope.base.cache import Cache
    from regscope.study.proposal import Proposal

SETTING = "corrections"
MOST_REMEMBERED = 50
Corrections = dict[str, object]  # by a hash of the headings, the oldest first


def corrections() -> Corrections:
    with suppress(ValueError):
        if isinstance(stored := json.loads(str(QSettings().value(SETTING, "{}"))), dict):
            return stored
    return {}


def remember(proposal: Proposal) -> None:
    """The user's own choices. Where further files have a say in the roles, nothing is kept."""
    spec, dataset = proposal.spec, proposal.dataset
    if dataset is not None and not (spec.inputs.truth or spec.inputs.others):
        roles = replace(spec.roles.without_guesses(), lookup_keys=None, files_as=None)
        is_a_correction = (roles, spec.ranges) != (Roles(), RangeColumns())
        _store(_key(dataset.files[0].tables[0].cells), to_json((roles, spec.ranges)) if is_a_correction else None)


def forget(headings: Iterable[str]) -> None:
    _store(_key(headings), None)


def recalled(spec: Spec, known: Corrections, cache: Cache) -> Spec:
    """With the correction for these headings, if there is one and it works here. It reads the files."""
    from regscope.study.run import files_of, whole_of

    with suppress(InputError, Malformed):
        stored = known.get(_key(files_of(spec, cache)[0].tables[0].cells))
        roles, ranges = from_json(tuple[Roles, RangeColumns], stored, SETTING)
        whole_of(corrected := replace(spec, roles=roles, ranges=ranges), cache)
        return corrected
    return spec


def _key(headings: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(sorted(map(fold, headings))).encode()).hexdigest()


def _store(key: str, correction: object) -> None:
    kept = [(other, value) for other, value in corrections().items() if other != key]
    kept += [] if correction is None else [(key, correction)]
    QSettings().setValue(SETTING, json.dumps(dict(kept[-MOST_REMEMBERED:])))
