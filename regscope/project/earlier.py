"""Identifying excluded rows that are known only by number, in the files that those numbers are of."""

from dataclasses import replace
from pathlib import Path

from regscope.base.cache import Cache
from regscope.base.errors import InputError
from regscope.data.source import Source
from regscope.study.exclusions import identified, place
from regscope.study.run import whole_of
from regscope.study.spec import Exclusion, Spec


def matched_with_earlier(spec: Spec, earlier: Path) -> tuple[Exclusion, ...]:
    """The exclusions, with those that were made in the `earlier` copy of the main file identified there."""
    main = Source(spec.inputs.main.name, earlier.absolute(), reading=spec.inputs.main.reading)
    whole = whole_of(replace(spec, inputs=replace(spec.inputs, main=main, more=())), Cache())
    theirs = [one for one in spec.exclusions if one.numbered_in and not place(whole, one).is_waiting]
    if not theirs:
        raise InputError(f"{earlier.name} is not the file in which those rows were excluded: its content differs.")
    return (*(one for one in spec.exclusions if one not in theirs), *identified(whole, theirs))
