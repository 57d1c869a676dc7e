"""Every way in: files, projects, pasted cells and examples, and the questions that they may raise."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings, Signal, Slot
from PySide6.QtWidgets import QApplication, QWidget

from regscope.base.cache import Cache
from regscope.base.errors import InputError, Question
from regscope.base.formatting import listing
from regscope.base.options import changed
from regscope.data.names import fold
from regscope.data.range_columns import RangeColumns
from regscope.data.source import Inputs, Purpose, Roles, Source
from regscope.data.tables.parts import folder_of
from regscope.project.editing import with_source, without_columns
from regscope.project.examples import Example
from regscope.project.overrides import build_spec, with_options
from regscope.project.typed_numbers import FIRST_NUMBERS, table_of_lists, typed_spec
from regscope.study.spec import PROJECT_SUFFIX, Spec
from regscope.window.files import memory
from regscope.window.state.document import Document
from regscope.window.state.session import Request, Session
from regscope.window.widgets import prompts
from regscope.window.widgets.status import Banner, Offers

if TYPE_CHECKING:
    from regscope.data.tables.table import Files
    from regscope.project.storage import Project

MOST_RECENT = 10
OPEN_ALONE, AS_ROWS, AS_TRUTH = "Open it by itself", "Add rows", "Add actuals"
AS_PREDICTIONS, AS_LOOKUP = "Add predictions", "Look up columns"
PURPOSES: dict[str, Purpose] = {
    AS_ROWS: "rows",
    AS_TRUTH: "actuals",
    AS_PREDICTIONS: "predictions",
    AS_LOOKUP: "lookup",
}
AS_BASELINE = "Compare with it"
NO_TRUTH = "Each has its own"
ALL_PARTS, ONE_PART = "Open all parts", "Open only this part"


class Opening(QObject):
    recent_changed = Signal()

    def __init__(self, window: QWidget, session: Session, banner: Banner, may_leave: Callable[[], bool]) -> None:
        """`may_leave` settles any unsaved work, and says whether the open review may be replaced."""
        super().__init__(window)
        self._window, self._session, self._banner, self._may_leave = window, session, banner, may_leave
        self._refusal = ""
        self._change_is_told = False
        session.requested.connect(self._withdraw_refusal)
        session.opened.connect(self._note_opened)
        session.baseline_wanted.connect(self.choose_baseline)
        session.failed.connect(self._explain)
        session.columns_wanted.connect(lambda tab: self.show_columns(tab=tab))

    @property
    def recent(self) -> list[Path]:
        stored = QSettings().value("recent", [], list)
        return [Path(name) for name in stored if isinstance(name, str)] if isinstance(stored, list) else []

    def remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.absolute(), *self.recent]))[:MOST_RECENT]
        QSettings().setValue("recent", list(map(str, paths)))
        self.recent_changed.emit()

    def choose_file(self) -> None:
        paths = prompts.files_to_open(self._window, "Open")
        if len(paths) > 1:
            self.drop(paths)
        elif paths and (path := self._whole_table(paths[0])):
            self.open_path(path)

    def choose_folder(self) -> None:
        if folder := prompts.folder_to_open(self._window, "Open a folder of files"):
            self.open_path(folder)

    def open_path(self, path: Path, options: Mapping[str, Any] | None = None) -> None:
        if not self._may_leave():
            return
        try:
            if path.suffix.lower() == PROJECT_SUFFIX:
                self.open_project(path, Document(path.absolute()), options)
            else:
                self._open(build_spec(path, options or {}))
        except InputError as error:
            self._banner.report(error)

    def open_project(self, path: Path, document: Document, options: Mapping[str, Any] | None = None) -> None:
        from regscope.project.storage import load_project

        project = document.stored = load_project(path)
        if document.project is not None and document.project != path.absolute():  # work that is recovered
            with suppress(InputError):
                document.stored = load_project(document.project)
        self._open_checked(project, document, "the project was saved", options or {})

    def open_example(self, example: Example) -> None:
        if self._may_leave():
            self._open(example.spec(), Document(example=example, first_page=example.hints[0].page))

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        if not text.strip():
            self._banner.say("There are no cells on the clipboard. Copy a table with its headings, then paste again.")
        elif self._session.is_as_pasted or self._may_leave():
            try:
                lists = table_of_lists(text)
            except InputError as error:
                self._banner.report(error)
                return
            document = Document(unsaved=True, is_pasted=True, first_page="Metrics" if lists else "Overview")
            self._open(typed_spec(lists) if lists else Spec(Inputs(Source("Pasted cells", text=text))), document)

    def type_numbers(self) -> None:
        if self._may_leave():
            self._open(typed_spec(FIRST_NUMBERS), Document(first_page="Metrics"))

    def drop(self, paths: Sequence[Path]) -> None:
        projects = [path for path in paths if path.suffix.lower() == PROJECT_SUFFIX]
        if projects or (len(paths) == 1 and self._session.result is None):
            self.open_path((projects or paths)[0])
        elif len(paths) == 1:
            self.join(paths[0], [OPEN_ALONE])
        else:
            self._session.worker.submit(
                "drop", partial(_have_the_same_columns, paths), partial(self._open_several, paths)
            )

    def choose_file_to_join(self) -> None:
        if path := self._table_to_open("Add a file"):
            self.join(path, [])

    def join(self, path: Path, other_answers: Sequence[str]) -> None:
        spec = self._session.spec
        asked = f"{spec.inputs.main.name} is open. What is {path.name} for?"
        answer = prompts.choose(self._window, asked, [*other_answers, *PURPOSES, AS_BASELINE])
        if answer == OPEN_ALONE:
            self.open_path(path)
        elif answer == AS_BASELINE:
            self.compare_with(path)
        elif answer is not None:
            self._banner.hide()
            joined = with_source(spec, Source.of_file(path), PURPOSES[answer])
            self._session.edit(inputs=joined.inputs, roles=joined.roles, fitting=joined.fitting)

    def reuse_settings(self) -> None:
        from regscope.project.storage import for_another_file, project_of

        path = self._table_to_open("Use these settings on another file")
        if path and path.suffix.lower() == PROJECT_SUFFIX:
            self._banner.say(f"{path.name} is a project, with settings of its own. Choose a data file, or open it.")
        elif path and self._may_leave():
            spec, result = self._session.settled_spec, self._session.result
            assert result is not None
            spec = replace(spec, exclusions=result.identified(spec.exclusions))
            dropped = listing(name for name in ("corrections", "notes") if getattr(spec, name))
            remark = f"These are the settings of {spec.inputs.main.name}, without its {dropped}." * bool(dropped)
            following = for_another_file(spec, path)
            if not result.dataset.stale_sources and following.inputs != spec.inputs:
                following = replace(
                    following, latest=0, baseline=project_of(spec, result).as_baseline(spec.inputs.main.name)
                )
            self._open(following, Document(remark=remark))

    def choose_baseline(self) -> None:
        if path := self._table_to_open("Compare with an earlier file or project"):
            self.compare_with(path)

    def compare_with(self, path: Path) -> None:
        from regscope.project.storage import baseline_of

        try:
            self._session.edit(baseline=baseline_of(path, self._session.spec), latest=0)
        except InputError as error:
            self._banner.report(error)
        else:
            self._banner.hide()
            self._session.page_wanted.emit("Changes")

    def reload(self) -> None:
        """Read the files again. Exclusions follow their rows."""
        from regscope.project.storage import Project

        session, result, old = self._session, self._session.result, self._session.document
        assert result is not None and old is not None
        if not result.dataset.stale_sources:
            self._banner.say("Nothing has changed on disk.")
            return
        spec = replace(session.spec_to_keep, exclusions=result.identified(session.spec_to_keep.exclusions))
        project = Project(spec, tuple(map(_digest_as_read, result.dataset.files)))
        self._open_checked(
            project, Document(old.project, session.has_unsaved_work, stored=old.stored), "it was read", {}
        )

    def notice_changes(self) -> None:
        """Say once that the numbers are no longer those of the file, as after it is mended in a spreadsheet."""
        result = self._session.result
        if result is None or self._change_is_told or self._session.is_loading:
            return
        if stale := result.dataset.stale_sources:
            self._change_is_told = True
            told = f"{_have(stale)} changed or moved on disk. The numbers are still those from before."
            self._banner.say(told, {"Reload": self.reload})

    def show_columns(self, request: Request | None = None, tab: str = "Roles") -> None:
        """For the open review, or for one that could not be opened."""
        from regscope.window.columns.screen import ColumnsScreen

        session = self._session
        if request is None and session.is_loading:
            session.cancel()  # or it would replace the review that the screen is about
        document, spec = (request.document, request.spec) if request else (session.document, session.spec)
        assert document is not None
        screen = ColumnsScreen(self._window, session, document, spec, tab)
        screen.corrected.connect(memory.remember)
        screen.open()

    def _table_to_open(self, title: str) -> Path | None:
        path = prompts.file_to_open(self._window, title)
        return path and self._whole_table(path)

    def _whole_table(self, path: Path) -> Path | None:
        """One of a table's parts may stand for its folder."""
        if (folder := folder_of(path)) is None:
            return path
        asked = f"{path.name} is one part of the table in {folder.name}."
        return {ALL_PARTS: folder, ONE_PART: path}.get(prompts.choose(self._window, asked, [ALL_PARTS, ONE_PART]) or "")

    def _open_several(self, paths: Sequence[Path], are_alike: bool) -> None:
        names = [path.name for path in paths]
        names = names if len(set(names)) == len(names) else list(map(str, paths))
        asked = "These files have different columns. Which holds the actuals?"
        name = NO_TRUTH if are_alike else prompts.choose(self._window, asked, [*names[:MOST_RECENT], NO_TRUTH])
        if name and self._may_leave():
            sources = [Source.of_file(path) for path in paths]
            truth = None if name == NO_TRUTH else sources.pop(names.index(name))
            main, *rest = sources
            self._open(Spec(Inputs(main, truth, tuple(rest)) if truth else Inputs(main, more=tuple(rest))))

    def _open_checked(self, project: Project, document: Document, since: str, options: Mapping[str, Any]) -> None:
        """Ask for the files that have moved, and say which have changed."""
        is_saved = document.project is not None
        for index in project.missing():
            source = project.spec.inputs.sources[index]
            if not prompts.choose(self._window, f"{source.name} is no longer at {source.path}.", ["Find it…"]):
                return
            if not (found := prompts.file_to_open(self._window, source.name)):
                return
            project = project.relocated(index, found)
            document.unsaved |= is_saved

        def check() -> Spec:
            if altered := project.altered():
                document.remark = f"{_have(altered)} changed since {since}. The numbers are those of the new content."
                document.unsaved |= is_saved
            return with_options(project.spec, options)

        self._banner.hide()
        self._session.open_checked(project.spec, document, check)

    def _open(self, spec: Spec, document: Document | None = None) -> None:
        self._banner.hide()
        known, inputs = memory.corrections(), spec.inputs
        if not known or spec != Spec(inputs) or inputs.truth or inputs.others:
            self._session.open(spec, document)
            return
        opened = document or Document()
        opened.cache = cache = Cache()

        def recall() -> Spec:
            recalled = memory.recalled(spec, known, cache)
            opened.is_recalled = recalled is not spec
            return recalled

        self._session.open_checked(spec, opened, recall)

    def _forget_correction(self) -> None:
        result = self._session.result
        assert result is not None
        memory.forget(result.dataset.files[0].tables[0].cells)
        self._session.edit(roles=Roles(), ranges=RangeColumns())

    @Slot()
    def _note_opened(self) -> None:
        document = self._session.document
        assert document is not None
        self._change_is_told = False
        if path := document.project or document.spec.inputs.main.path:
            self.remember(path)
        if document.remark:
            self._banner.say(document.remark)
        elif document.is_recalled:
            told = "The columns have the roles that you gave them in a file with the same headings."
            self._banner.say(told, {"Columns…": self.show_columns, "Forget that": self._forget_correction})

    @Slot(object, object)
    def _explain(self, error: Exception, request: Request | None) -> None:
        if not isinstance(error, InputError):
            self._banner.report(error)
        elif request is not None and isinstance(error, Question):
            self.show_columns(request)
        else:
            self._banner.report(error, self._ways_out(request) if request else {})
            self._refusal = self._banner.message.text()

    def _ways_out(self, request: Request) -> Offers:
        session, spec, document = self._session, request.spec, request.document
        is_open = document is session.document
        if is_open and spec.inputs == document.spec.inputs:
            return {}
        if not all(source.path is None or source.path.exists() for source in spec.inputs.sources):
            return {}
        offers = {"Columns…": partial(self.show_columns, request)}
        if not is_open:
            document.cache = None  # the file may be mended before it is tried again
            if spec.baseline:
                offers["Open without the baseline"] = partial(session.retry, document, replace(spec, baseline=None))
            if spec.scope.where:
                offers["Open without the filter"] = partial(
                    session.retry, document, changed(spec, {"scope": {"where": ()}})
                )
            if spec != without_columns(spec):
                offers["Guess the columns again"] = partial(session.retry, document, without_columns(spec))
        return offers

    @Slot()
    def _withdraw_refusal(self) -> None:
        """It is out of date now, and its offers would replace the newer work without asking."""
        self._banner.withdraw(self._refusal)


def _have(names: Sequence[str]) -> str:
    return f"{listing(names)} {'has' if len(names) == 1 else 'have'}"


def _have_the_same_columns(paths: Sequence[Path]) -> bool:
    """Apart from periods across them, and from columns that only some files add."""
    from regscope.data.infer.headings import is_period
    from regscope.data.readers.load import preview

    try:
        first, *others = (
            {fold(name) for name in preview(Source.of_file(path), 1).columns if not is_period(name)} for path in paths
        )
    except InputError:
        return True  # opening them will say what is wrong
    return all(names == first or (len(names & first) > 2 and (names <= first or first <= names)) for names in others)


def _digest_as_read(files: Files) -> str:
    try:
        return files.version.digest()
    except InputError:
        return ""  # it changed before it could be hashed
