"""Saving a review and opening it again, whatever has become of its files."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regscope.base.atomic import atomic_write
from regscope.base.errors import InputError
from regscope.base.formatting import listing
from regscope.base.options import changed, settings_of, with_defaults
from regscope.data.plan import Plan
from regscope.data.source import Inputs, Source
from regscope.data.tables.digest import digest_of
from regscope.data.tables.parts import folder_of, separate_files
from regscope.project.file_format import decode, encode
from regscope.study.spec import PROJECT_SUFFIX, Baseline, Spec

if TYPE_CHECKING:
    from regscope.data.source import Data
    from regscope.study.result import Result


@dataclass(frozen=True)
class Project:
    spec: Spec
    digests: tuple[str, ...]  # of each source as it was when saved, in the order of `spec.inputs.sources`

    def missing(self) -> list[int]:
        """The places in `spec.inputs.sources` of those whose file is gone."""
        sources = enumerate(self.spec.inputs.sources)
        # Unlike Path.exists, this does not raise for a folder that cannot be entered.
        return [index for index, source in sources if source.path and not os.path.exists(source.path)]  # noqa: PTH110

    def relocated(self, index: int, path: Path) -> "Project":
        """The saved hash stays, so that `altered` notices if this is some other file."""
        old = self.spec.inputs.sources[index].path
        # A file dialog cannot choose a folder, so one of its parts stands for it.
        if (
            old
            and old.name != path.name
            and (folder := path.parent if path.parent.name == old.name else folder_of(path))
        ):
            path = folder
        return replace(self, spec=_with_file(self.spec, index, path))

    def as_baseline(self, name: str) -> Baseline:
        """Only what a baseline needs: none of its notes travels on in another project."""
        spec = self.spec
        needed = Spec(spec.inputs, spec.roles, exclusions=spec.exclusions, requirements=spec.requirements)
        return Baseline(name, needed, self.digests)

    def altered(self) -> list[str]:
        """The names of the sources that have changed since it was saved."""
        pairs = zip(self.spec.inputs.sources, self.digests, strict=True)
        return [source.name for source, digest in pairs if digest_of(source, f"Checking {source.name}") != digest]


def save_project(spec: Spec, digests: Sequence[str], path: Path) -> None:
    """`digests` are those of the sources as they were reviewed, in the order of `spec.inputs.sources`."""
    content = encode(spec, digests, path)
    with atomic_write(path, protected_paths(spec)) as file:
        file.write(content)


def protected_paths(spec: Spec) -> list[Path]:
    """What a project must not be saved over or into. Among a folder's separate files it does no harm."""
    paths = [path for path in spec.paths if path]
    return [file for path in paths for file in (path.is_dir() and separate_files(path)) or [path]]


def save_review(spec: Spec, result: "Result", path: Path) -> None:
    """With the plan as it was inferred, so that the project does not depend on how a later version guesses."""
    project = project_of(spec, result)
    if spec.baseline is not None and not spec.baseline.digests and result.earlier is not None:
        files = result.earlier.scoring.cohort.dataset.files[: len(spec.baseline.spec.inputs.sources)]
        baseline = replace(spec.baseline, digests=tuple(each.version.digest() for each in files))
        project = replace(project, spec=replace(project.spec, baseline=baseline))
    save_project(project.spec, project.digests, path)


def project_of(spec: Spec, result: "Result") -> Project:
    dataset, exclusions = result.dataset, result.identified(spec.exclusions)
    spec = replace(spec, inputs=_with_layouts(spec.inputs, dataset.plan), roles=dataset.roles, exclusions=exclusions)
    return Project(spec, tuple(files.version.digest() for files in dataset.files))


def baseline_of(data: "Data", today: Spec) -> Baseline:
    """From a project, or from a file or frame that is read as today's main one is."""
    source = Source.of_data(data, "baseline")
    if source.path is not None and source.path.suffix.lower() == PROJECT_SUFFIX:
        return load_project(source.path).as_baseline(source.name)
    main = replace(source, reading=today.inputs.main.reading)
    return Baseline(source.name, Spec(replace(today.inputs, main=main, more=(), others=())))


def _with_layouts(inputs: Inputs, plan: Plan) -> Inputs:
    """Each source with its layout, where all its files have the same."""
    layouts: dict[int, set[str]] = {}
    for source in plan.sources:
        for (place, _), shape in zip(source.files, source.shapes, strict=True):
            layouts.setdefault(place, set()).add(shape.value.layout if shape.value else "none")
    return inputs.with_sources(
        replace(source, reading=replace(source.reading, layout=layouts[place].pop()))
        if len(layouts[place]) == 1
        else source
        for place, source in enumerate(inputs.sources)
    )


def load_project(path: Path) -> Project:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path.name} is not a project file.")
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None
    return Project(*decode(content, path))


def open_unchanged(path: Path) -> Spec:
    """Open a project where nobody can be asked about a source that has moved or changed."""
    project = load_project(path)
    if missing := project.missing():
        gone = listing(str(project.spec.inputs.sources[index].path) for index in missing)
        raise InputError(
            f"{path.name} needs {gone}, which cannot be found.",
            "Put it back, or open the project in the window to say where it is now.",
        )
    if altered := project.altered():
        change = f"{listing(altered)} {'has' if len(altered) == 1 else 'have'} changed since {path.name} was saved"
        logging.getLogger("regscope").warning("%s. The numbers are those of the data as it is now.", change)
    return project.spec


def for_another_file(spec: Spec, path: Path) -> Spec:
    """The same review of other rows, without what was decided about the old ones. Exclusions follow their rows."""
    # A chosen sheet, separator and so on are kept: next month's file comes from the same system.
    spec = with_defaults(_with_file(spec, 0, path), lambda option: option.one_file)
    # The old file may simply have had no split, targets or layout, and the new one's must not be passed over.
    roles, main = spec.roles, spec.inputs.main
    main = replace(main, reading=replace(main.reading, layout=None)) if main.reading.layout == "none" else main
    roles = roles.choosing(
        **{role: None for role in ("split", "target_column") if not getattr(roles, role)}, files_as=None
    )
    scope = replace(spec.scope, part=spec.scope.part if roles.split else None)
    return replace(spec, inputs=replace(spec.inputs, main=main, more=()), roles=roles, scope=scope)


def _with_file(spec: Spec, index: int, path: Path) -> Spec:
    sources = list(spec.inputs.sources)
    if len(sources) > 1:
        spec = _with_columns_of(spec, sources[index].name, path.name)
    sources[index] = Source.of_file(path, sources[index].reading)
    return replace(spec, inputs=spec.inputs.with_sources(sources))


def _with_columns_of(spec: Spec, old_file: str, new_file: str) -> Spec:
    """Joined files' columns of one name are known as "price (march.csv)", so they follow the file's name."""

    def renamed(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(renamed, value))
        if isinstance(value, str) and value.endswith(f" ({old_file})"):
            return value.removesuffix(f" ({old_file})") + f" ({new_file})"
        if isinstance(value, str) and value.startswith(f"{old_file}:"):  # the key of a lookup
            return new_file + value.removeprefix(old_file)
        return value

    naming = [setting for setting in settings_of(Spec).values() if setting.option.names == "columns"]
    return changed(spec, *(setting.change(renamed(setting.of(spec))) for setting in naming))
