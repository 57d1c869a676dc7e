"""One open review: its history, its cached stages and where it is saved."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from regscope.study.spec import Spec

if TYPE_CHECKING:
    from regscope.study.run import Cache


@dataclass(eq=False)
class Document:
    project: Path | None = None
    unsaved: bool = False  # from the start, as pasted or recovered work is
    remark: str = ""  # said once it has opened
    saved: Spec | None = None
    cache: Cache | None = None
    history: list[Spec] = field(default_factory=list)
    position: int = -1
    # Steps of one gesture, such as dragging a slider, are undone together.
    gesture: str = ""

    @property
    def spec(self) -> Spec:
        return self.history[self.position]

    def record(self, spec: Spec, gesture: str) -> None:
        if not self.history:
            self.saved = spec
        elif spec == self.spec:
            return
        keep = self.position + (0 if gesture and gesture == self.gesture else 1)
        self.history[keep:] = [spec]
        self.position, self.gesture = keep, gesture

    def forget_latest(self) -> None:
        del self.history[self.position :]
        self.position, self.gesture = self.position - 1, ""

    def differs(self, spec: Spec) -> bool:
        """Whether closing would lose work. What is merely being looked at is not work."""
        saved = self.saved
        return self.unsaved or (saved is not None and replace(spec, by=saved.by, sweep_down=saved.sweep_down) != saved)
