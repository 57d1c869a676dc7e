"""Today's settings, laid over the files of a baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.data.build.dataset import Dataset
from regscope.data.names import fold
from regscope.data.source import Roles
from regscope.data.tables.table import Files
from regscope.study.exclusions import identified
from regscope.study.spec import Baseline, Spec


def with_earlier_files(spec: Spec, baseline: Baseline, today: Dataset) -> Spec:
    """Lookups that were added since serve the earlier rows too. So do exclusions, where they find their rows."""
    inputs, marked = baseline.spec.inputs, [one for one in identified(today.whole, spec.exclusions) if one.marks]
    assert today.extent is not None
    return replace(
        spec,
        inputs=replace(inputs, lookups=inputs.lookups or spec.inputs.lookups),
        scope=replace(spec.scope, target=today.extent.scope.target),
        exclusions=tuple(dict.fromkeys((*baseline.spec.exclusions, *marked))),
        requirements=spec.watched_requirements,
        baseline=None,
        candidate="",
    )


def check_unchanged(baseline: Baseline, files: Sequence[Files]) -> None:
    """A file that has been overwritten since would be compared with itself."""
    pairs = zip(files, baseline.digests, strict=False)
    if changed := [each.source.name for each, digest in pairs if each.version.digest() != digest]:
        raise InputError(
            f"{listing(changed)} has changed since then, so the earlier rows are gone. Choose a copy of the file as "
            "it was, or compare the latest periods with those before."
        )


def roles_to_try(today: Roles, stored: Roles, files: Sequence[Files]) -> Iterator[Roles]:
    """Today's, and then only those of today's that make the scores mean the same, with the rest as they were."""
    today = today.choosing(
        files_as=stored.files_as, **{role: None for role in ("split", "target_column") if not getattr(today, role)}
    )
    yield today
    headings = {fold(name) for each in files for name in each.tables[0].cells} | {
        fold(name) for name, _ in stored.derived
    }
    shared = tuple(name for name in today.predicted or () if fold(name) in headings)
    same = {"actual": today.actual, "weight": today.weight, "predicted": shared or (None if today.predicted else ())}
    yield today.choosing(predicted=same["predicted"])
    yield stored.without_guesses().choosing(**same, features=stored.features if today.predicted else today.features)
