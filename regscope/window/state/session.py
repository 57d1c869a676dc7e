"""The window's only mutable state: the Spec, its latest Result, the selection and the model in focus."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from regscope.base.errors import InputError, UnusableBaseline
from regscope.base.formatting import listing
from regscope.base.options import changed, settings_of
from regscope.base.progress import announce
from regscope.data.source import Roles
from regscope.figures.theme import LIGHT, Theme
from regscope.study.spec import Exclusion, Spec
from regscope.window.state.document import Document, History
from regscope.window.state.worker import Worker

if TYPE_CHECKING:
    from regscope.analysis.stage import Stage
    from regscope.base.arrays import Ints
    from regscope.base.cache import Cache
    from regscope.study.result import Result

    Stages = tuple[Stage[Any], ...]

REVIEW, PREPARE = "review", "prepare"  # lanes of the worker
# A quicker run shows once, whole, so that nothing flickers.
MS_BEFORE_PARTS = 400


@dataclass(eq=False)
class Request:
    history: History  # as it will be once this is shown
    document: Document
    shown: bool = False
    before: History | None = None  # to go back to, if a late stage refuses what has been shown
    stages: Stages = ()  # beyond those of the answer, which every page needs
    cache: Cache | None = None
    part: Result | None = None  # what is computed so far and not yet shown

    @property
    def spec(self) -> Spec:
        return self.history.spec


class Session(QObject):
    changed = Signal()
    opened = Signal()
    requested = Signal()  # the user has asked for a change, which is not computed yet
    drafted = Signal()
    selection_changed = Signal()
    page_wanted = Signal(str)  # by its name
    baseline_wanted = Signal()  # the dialog that asks for one
    exported = Signal(object)  # the path of a file that is written
    metric_wanted = Signal(str)  # the Metrics page, at this key
    columns_wanted = Signal(str)  # the Columns screen, at this tab
    failed = Signal(object, object)  # the exception, and the Request if it could be tried another way

    def __init__(self, worker: Worker) -> None:
        super().__init__(worker)
        self.worker = worker
        self.document: Document | None = None
        self.result: Result | None = None
        self.selection: Ints | None = None  # row numbers, ascending; None for no rows
        self.theme = LIGHT
        self.log_axes = False
        self._focus = ""
        self._draft: str | None = None
        self._stages: Stages = ()
        self._gesture = ""  # the steps of one, such as dragging a slider, are undone together
        self._request: Request | None = None
        self._patience = QTimer(self, singleShot=True)
        self._patience.timeout.connect(self._show_part)

    @property
    def spec(self) -> Spec:
        """With any change that is still being computed."""
        return self._history.spec

    @property
    def roles(self) -> Roles:
        """Those of `spec`, with the guesses filled in."""
        assert self.result is not None
        return self.result.dataset.roles if self.spec.roles == self.result.spec.roles else self.spec.roles

    @property
    def settled_spec(self) -> Spec:
        """With the guesses that have found something written down, so that a change of one role moves no other."""
        return replace(self.spec, roles=self.spec.roles.with_guesses(self.roles))

    @property
    def focus(self) -> str:
        """The model that single-model views show: the user's choice, or else the candidate or the leader."""
        assert self.result is not None
        return self._focus if self._focus in self.result.scores else self.result.reviewed

    @property
    def is_computing(self) -> bool:
        return self._request is not None

    @property
    def is_loading(self) -> bool:
        """Whether other rows may be about to replace those on show, so that no row number can be trusted."""
        request, result = self._request, self.result
        if request is None or request.shown:
            return False
        if result is None or request.document is not self.document:
            return True
        return (request.spec.inputs, request.spec.roles) != (result.spec.inputs, result.spec.roles)

    @property
    def is_unproven(self) -> bool:
        """Whether a change is being computed that may yet be refused."""
        request = self._request
        return request is not None and not request.shown and request.document is self.document

    @property
    def spec_to_keep(self) -> Spec:
        """For a report. Files or roles that are still being read may yet be refused."""
        return self.proven_spec if self.is_loading else replace(self.spec, notes=self.notes)

    @property
    def proven_spec(self) -> Spec:
        """For a project, which must hold only settings that work. Notes always do."""
        assert self.document is not None
        return replace(self.document.spec, notes=self.notes)

    @property
    def notes(self) -> str:
        """With whatever is being typed."""
        return self.spec.notes if self._draft is None else self._draft

    def draft_notes(self, text: str | None) -> None:
        """Text that counts as unsaved work before it is entered. None ends the draft."""
        self._draft = text
        self.drafted.emit()

    @property
    def has_unsaved_work(self) -> bool:
        return self.document is not None and self.document.differs(replace(self.spec, notes=self.notes))

    @property
    def is_as_pasted(self) -> bool:
        """Whether the review is of pasted cells, to which nothing has been done."""
        document = self.document
        return (
            document is not None
            and document.is_pasted
            and document.project is None
            and replace(self.spec, notes=self.notes) == document.saved
        )

    def open(self, spec: Spec, document: Document | None = None) -> None:
        """What is open now stays until the new review has a result."""
        self._ask(Request(History().then(spec), document or Document()))

    def open_checked(self, spec: Spec, document: Document, check: Callable[[], Spec]) -> None:
        """Open what `check` makes of `spec` on the worker."""
        self._drop_request()
        self._request = Request(History().then(spec), document)
        self.worker.submit(REVIEW, check, partial(self.open, document=document), self._give_up)
        self.requested.emit()

    def retry(self, document: Document, spec: Spec, computed: Cache | None = None) -> None:
        """Try a refused change, or a review that would not open, another way."""
        history = self._history if document is self.document else History()
        spec = self._lasting(spec) if document is self.document else spec
        self._ask(Request(history.then(spec), document, cache=computed))

    def _lasting(self, spec: Spec) -> Spec:
        """Where a change may give the rows other numbers, the excluded ones are identified first."""
        result = self.result
        if result is None or (spec.inputs, spec.roles) == (result.spec.inputs, result.spec.roles):
            return spec
        return replace(spec, exclusions=result.identified(spec.exclusions))

    def edit(self, gesture: str = "", computed: Cache | None = None, **changes: Any) -> None:
        """Change fields of the Spec. A dict stands for changes within that field.

        `computed` is a fork of the document's cache in which some of the work is done already.
        """
        assert self.document is not None
        current = self.spec
        if isinstance(roles := changes.get("roles"), dict):
            current = self.settled_spec
            changes["roles"] = current.roles.choosing(**roles)
        try:
            spec = changed(current, changes)
        except InputError as error:
            self.failed.emit(error, None)
            self.changed.emit()
            return
        if spec != current:
            merge = bool(gesture) and gesture == self._gesture
            self._ask(Request(self._history.then(lasting := self._lasting(spec), merge), self.document, cache=computed))
            # A gesture that is back at its start has no step of its own to merge into.
            self._gesture = gesture if self.spec is lasting else ""

    def set_option(self, name: str, value: Any) -> None:
        """Quick changes of one option are undone together."""
        self.edit(name, **settings_of(Spec)[name].change(value))

    def end_gesture(self) -> None:
        self._gesture = ""

    def can_step(self, steps: int) -> bool:
        return self.document is not None and self._history.can_step(steps)

    def step(self, steps: int) -> None:
        """−1 is undo, and 1 is redo."""
        if self.document is not None and self.can_step(steps):
            self._ask(Request(self._history.stepped(steps), self.document))

    def without_rows(self, rows: Ints, reason: str) -> tuple[Exclusion, ...]:
        return (*self.spec.exclusions, Exclusion(tuple(rows.tolist()), reason))

    def restore(self, rows: Ints) -> None:
        assert self.result is not None
        from regscope.study.exclusions import without_rows

        self.edit(exclusions=without_rows(self.result.dataset.whole, self.spec.exclusions, rows))

    def select(self, rows: Ints | None, add: bool = False) -> None:
        from regscope.base.arrays import union

        if add and rows is not None and self.selection is not None:
            rows = union([rows, self.selection])
        self.selection = rows if rows is not None and len(rows) else None
        self.selection_changed.emit()

    def set_focus(self, model: str) -> None:
        self._focus = model
        self.need(self._stages)
        self.changed.emit()

    def suggest_focus(self, model: str) -> bool:
        """Put this model on show unless the user has chosen one. Says whether that changed anything."""
        if is_new := not self._focus and model != self.focus:
            self.set_focus(model)
        return is_new

    def set_look(self, theme: Theme, log_axes: bool) -> None:
        self.theme, self.log_axes = theme, log_axes
        self.changed.emit()

    def need(self, stages: Stages) -> None:
        """Say which stages the visible view reads. Only those, and the answer's, are kept up to date."""
        self._stages = stages
        request = self._request
        # Work that has shown nothing yet may be reading a file, and is left to finish first.
        if request is None or (request.shown and request.stages != self._stages):
            self._complete()

    def lacks(self, stages: Stages) -> bool:
        result = self.result
        if result is None or (any(stage.reads("focus") for stage in stages) and result.focus != self.focus):
            return True
        return not result.has(*stages)

    def cancel(self) -> None:
        self._drop_request()
        self.changed.emit()

    def resume(self) -> None:
        """Go on with what was cancelled."""
        self.need(self._stages)
        self.changed.emit()

    def close_review(self) -> None:
        self.document = self.result = None
        self.select(None)
        self.cancel()

    @property
    def _history(self) -> History:
        """With any change that is still being computed."""
        assert self.document is not None
        request = self._request
        return request.history if request and request.document is self.document else self.document.history

    def _ask(self, request: Request) -> None:
        document = request.document
        self._gesture = ""
        if document is not self.document:
            self._drop_request()
        elif document.cache is not None:
            request.before = document.history
            if request.spec.inputs != document.spec.inputs and request.cache is None:
                # If this is refused, the rows on show must not have to be read again from a file that may have changed.
                request.cache = document.cache.fork()
        self._submit(request)
        self.requested.emit()

    def _complete(self) -> None:
        """Compute what the visible view lacks."""
        if self.document is not None and self.lacks(_with_answer(self._stages)):
            self._submit(Request(self.document.history, self.document, shown=True))

    def _drop_request(self) -> None:
        """Notes need no computing, so they stay even if the changes before them do not."""
        self.worker.cancel(REVIEW)
        document, request = self.document, self._request
        self._request, self._gesture = None, ""
        if document is not None and request is not None and request.document is document:
            is_new = all(spec is not request.spec for spec in document.history.specs)
            if is_new and request.spec.notes != document.spec.notes:
                document.history = document.history.then(replace(document.spec, notes=request.spec.notes))

    def _submit(self, request: Request) -> None:
        self._request = request
        if request.document is self.document:
            request.stages = self._stages
        worker, document, hold = self.worker, request.document, partial(self._hold, request)
        focus = self._focus if document is self.document else ""
        self._patience.start(MS_BEFORE_PARTS)

        def job() -> Result:
            announce("Starting")
            from regscope.base.cache import Cache
            from regscope.study.run import run

            def report(part: Result) -> None:
                worker.post(partial(hold, _with_lists(part)))

            document.cache = document.cache or Cache()
            stages = _with_answer(request.stages)
            return _with_lists(run(request.spec, stages, request.cache or document.cache, report, focus))

        worker.submit(REVIEW, job, partial(self._show, request, finished=True), partial(self._fail, request))

    def _hold(self, request: Request, part: Result) -> None:
        request.part = part
        if not self._patience.isActive():
            self._show_part()

    @Slot()
    def _show_part(self) -> None:
        if (request := self._request) is not None and request.part is not None:
            self._show(request, request.part)

    def _show(self, request: Request, result: Result, finished: bool = False) -> None:
        document, fresh, old = request.document, request.document is not self.document, self.result
        if not fresh and self._was_read_anew(result):
            # Row numbers from before the change mean nothing now, so no Spec that undo could bring back is kept.
            assert old is not None
            remark = f"{listing(old.dataset.stale_sources)} changed on disk, so the review is opened afresh."
            afresh = Document(
                document.project, True, remark=remark, stored=document.stored, cache=request.cache or document.cache
            )
            self.open(replace(request.spec, exclusions=old.identified(request.spec.exclusions)), afresh)
            return
        self.worker.give_way()
        request.shown, request.part = True, None
        document.history, document.cache = request.history, request.cache or document.cache
        self.document, self.result = document, result
        if finished:
            self._request = None
        if (
            old is None
            or old.dataset.catalog.tables[0].numbering is not result.dataset.catalog.tables[0].numbering
            or old.dataset.files[0] is not result.dataset.files[0]
        ):
            self.select(None)
        elif old.dataset is not result.dataset and self.selection is not None:
            from regscope.study.rows import among

            self.select(self.selection[among(self.selection, result.dataset.rows)])
        if fresh:
            self._focus, document.saved = "", request.spec
            self.opened.emit()
        if finished:
            self._complete()
        self.changed.emit()

    def _was_read_anew(self, result: Result) -> bool:
        assert self.result is not None
        rereads = (files for files in self.result.dataset.files if files not in result.dataset.files)
        paths = {files.source.path for files in result.dataset.files}
        return any(files.source.path in paths and files.version.is_stale() for files in rereads)

    def _fail(self, request: Request, error: Exception) -> None:
        document, refused = request.document, isinstance(error, InputError)
        if not request.shown:
            if refused and document is self.document:
                # Quick changes can leave a step that was never valid, and undo must get past it.
                document.history = document.history.without(request.spec)
            self._give_up(error, request)
            return
        # The metrics have shown, and a later stage has refused this Spec.
        self._drop_request()
        if refused and request.before is not None:
            self._submit(Request(request.before.without(request.spec), document))
        elif refused and request.spec.by and any("by" in stage.settings for stage in request.stages):
            self.edit(by="", across="")
        elif isinstance(error, UnusableBaseline):
            self.edit(baseline=None)
        self.failed.emit(error, None)
        self.changed.emit()

    def _give_up(self, error: Exception, request: Request | None = None) -> None:
        self._drop_request()
        self._complete()
        self.failed.emit(error, request)
        self.changed.emit()


def _with_lists(result: Result) -> Result:
    """The dataset remembers these lists of columns, which take a look at the rows. The window then need not."""
    result.dataset.choosable_columns(*result.dataset.naming_columns)
    result.identified(result.spec.exclusions)  # now, as the files may change before they are saved
    return result


def _with_answer(stages: Stages) -> Stages:
    from regscope.chapters.contents import ANSWER_STAGES  # not at the top, as it loads numpy

    return (*ANSWER_STAGES, *stages)
