"""The window's only mutable state: the Spec, its latest Result, the selection and the model in focus."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from regscope.data.source import Roles
from regscope.errors import InputError
from regscope.plots.theme import LIGHT, Theme
from regscope.progress import Progress
from regscope.study.spec import Exclusion, Spec
from regscope.window.document import Document
from regscope.window.worker import Worker

if TYPE_CHECKING:
    from regscope.arrays import Ints
    from regscope.study.result import Result

REVIEW, PREPARE = "review", "prepare"  # lanes of the worker
# A quicker run shows once, whole, so that nothing flickers.
SECONDS_BEFORE_PARTS = 0.4


@dataclass(eq=False)
class Request:
    spec: Spec
    document: Document
    gesture: str = ""
    position: int | None = None  # in the history, for an undo or a redo
    shown: bool = False


class Session(QObject):
    changed = Signal()
    opened = Signal()
    selection_changed = Signal()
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
        self._stages: tuple[str, ...] = ("findings",)
        self._request: Request | None = None

    @property
    def spec(self) -> Spec:
        """With any change that is still being computed."""
        assert self.document is not None
        request = self._request
        return request.spec if request and request.document is self.document else self.document.spec

    @property
    def roles(self) -> Roles:
        """Those of `spec`, with the guesses filled in."""
        assert self.result is not None
        return self.result.dataset.roles if self.spec.roles == self.result.spec.roles else self.spec.roles

    @property
    def focus(self) -> str:
        """The model that single-model views show: the user's choice, or else the leader."""
        assert self.result is not None
        return self._focus if self._focus in self.result.scores else self.result.leader

    @property
    def is_computing(self) -> bool:
        return self._request is not None

    @property
    def has_unsaved_work(self) -> bool:
        return self.document is not None and self.document.differs(self.spec)

    def open(self, spec: Spec, document: Document | None = None) -> None:
        """What is open now stays until the new review has a result."""
        self._submit(Request(spec, document or Document()))

    def retry(self, request: Request, spec: Spec) -> None:
        self._submit(Request(spec, request.document))

    def edit(self, gesture: str = "", **changes: Any) -> None:
        """Change fields of the Spec. A dict stands for changes within that field."""
        assert self.document is not None
        current = replace(self.spec, roles=self.roles) if isinstance(changes.get("roles"), dict) else self.spec
        try:
            values = {k: replace(getattr(current, k), **v) if isinstance(v, dict) else v for k, v in changes.items()}
            spec = replace(current, **values)
        except InputError as error:
            self.failed.emit(error, None)
            self.changed.emit()
            return
        if spec != current:
            self._submit(Request(spec, self.document, gesture))

    def end_gesture(self) -> None:
        if self.document is not None and self._request is None:
            self.document.gesture = ""

    def can_step(self, steps: int) -> bool:
        return self.document is not None and 0 <= self._position + steps < self._history_length

    def step(self, steps: int) -> None:
        """−1 is undo, and 1 is redo."""
        if self.document is not None and self.can_step(steps):
            position = self._position + steps
            self._submit(Request(self.document.history[position], self.document, position=position))

    def without_rows(self, rows: Ints, reason: str) -> tuple[Exclusion, ...]:
        return (*self.spec.exclusions, Exclusion(tuple(rows.tolist()), reason))

    def restore(self, rows: Ints) -> None:
        assert self.result is not None
        from regscope.study.rows import among

        dataset, kept = self.result.dataset, []
        for exclusion in self.spec.exclusions:
            # In a long layout, an exclusion may name any of an observation's rows.
            positions = dataset.observations(exclusion.rows)
            restored = (among(dataset.rows[positions], rows) & (positions >= 0)).tolist()
            if remaining := tuple(row for row, back in zip(exclusion.rows, restored, strict=True) if not back):
                kept.append(replace(exclusion, rows=remaining))
        self.edit(exclusions=tuple(kept))

    def select(self, rows: Ints | None, add: bool = False) -> None:
        from regscope.analysis.outliers import union

        if add and rows is not None and self.selection is not None:
            rows = union([rows, self.selection])
        self.selection = rows if rows is not None and len(rows) else None
        self.selection_changed.emit()

    def set_focus(self, model: str) -> None:
        self._focus = model
        self.changed.emit()

    def set_look(self, theme: Theme, log_axes: bool) -> None:
        self.theme, self.log_axes = theme, log_axes
        self.changed.emit()

    def need(self, stages: Sequence[str]) -> None:
        """Say which stages the visible view reads. Only those are kept up to date."""
        self._stages = tuple(dict.fromkeys((*stages, "findings")))
        # Work that has shown nothing yet may be reading a file, and is left to finish first.
        if self._request is not None and self._request.shown:
            self._submit(self._request)
        elif self._request is None and self.document is not None and self.lacks(self._stages):
            self._submit(Request(self.spec, self.document, position=self.document.position, shown=True))

    def lacks(self, stages: Sequence[str]) -> bool:
        result = self.result
        return result is None or any(getattr(result, s) is None and (s != "segments" or result.spec.by) for s in stages)

    def cancel(self) -> None:
        self.worker.cancel(REVIEW)
        self._request = None
        self.changed.emit()

    def close_review(self) -> None:
        self.document = self.result = None
        self.select(None)
        self.cancel()

    @property
    def _position(self) -> int:
        """Where in the history the Spec stands, or will once it is computed."""
        assert self.document is not None
        request = self._request
        if request is None or request.document is not self.document or request.shown:
            return self.document.position
        return self.document.position + 1 if request.position is None else request.position

    @property
    def _history_length(self) -> int:
        assert self.document is not None
        request = self._request
        editing = request is not None and request.position is None and not request.shown
        return self._position + 1 if editing else len(self.document.history)

    def _submit(self, request: Request) -> None:
        self._request = request
        worker, stages, show = self.worker, self._stages, partial(self._show, request)

        def job(progress: Progress) -> Result:
            progress.step("Starting")
            from regscope.study.run import Cache, run

            started = time.monotonic()

            def report(partial_result: Result) -> None:
                if time.monotonic() - started > SECONDS_BEFORE_PARTS:
                    worker.post(progress, partial(show, partial_result))

            request.document.cache = request.document.cache or Cache()
            return run(request.spec, progress, stages, request.document.cache, report)

        worker.submit(REVIEW, job, partial(self._finish, request, stages), partial(self._fail, request))

    def _finish(self, request: Request, stages: Sequence[str], result: Result) -> None:
        if stages == self._stages:
            self._request = None
        else:
            self._submit(request)
        self._show(request, result)

    def _show(self, request: Request, result: Result) -> None:
        document, fresh = request.document, request.document is not self.document
        if not fresh and self._was_read_anew(result):
            # Row numbers from before the change mean nothing now, in this Spec or in any that undo could bring back.
            remark = (
                f"{result.spec.inputs.main.name} has changed on disk, so it is opened afresh, with no rows excluded."
            )
            self.open(
                replace(request.spec, exclusions=()), Document(document.project, True, remark, cache=document.cache)
            )
            return
        if request.position is not None:
            document.position, document.gesture = request.position, ""
        elif not request.shown:
            document.record(request.spec, request.gesture)
        request.shown = True
        other_rows = self.result is None or self.result.dataset.tables != result.dataset.tables
        self.document, self.result = document, result
        if fresh:
            self._focus = ""
        if other_rows:
            self.select(None)
        if fresh:
            self.opened.emit()
        self.changed.emit()

    def _was_read_anew(self, result: Result) -> bool:
        assert self.result is not None
        old = self.result.dataset.tables[0]
        return result.dataset.tables[0] is not old and old.is_stale()

    def _fail(self, request: Request, error: Exception) -> None:
        self._request = None
        document = request.document
        # The metrics may have shown before a later stage refused this Spec.
        if request.shown and isinstance(error, InputError):
            if request.position is None and document.position > 0:
                document.forget_latest()
                self._submit(Request(document.spec, document, position=document.position))
            elif "segments" in self._stages:
                self.edit(by="")
        self.failed.emit(error, None if request.shown else request)
        self.changed.emit()
