"""One open review: its history, its cached stages and where it is saved."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from regscope.study.spec import Spec

if TYPE_CHECKING:
    from regscope.base.cache import Cache
    from regscope.project.examples import Example
    from regscope.project.storage import Project


@dataclass(frozen=True)
class History:
    """Every Spec that undo and redo can reach. It is a value, so a change that fails is simply dropped."""

    specs: tuple[Spec, ...] = ()
    position: int = -1

    @property
    def spec(self) -> Spec:
        return self.specs[self.position]

    def can_step(self, steps: int) -> bool:
        return 0 <= self.position + steps < len(self.specs)

    def stepped(self, steps: int) -> History:
        return replace(self, position=self.position + steps)

    def then(self, spec: Spec, merge: bool = False) -> History:
        """With `merge`, the new Spec takes the place of the current one."""
        kept = self.specs[: self.position + (not merge)]
        if kept and kept[-1] == spec:
            return History(kept, len(kept) - 1) if merge else self
        return History((*kept, spec), len(kept))

    def without(self, refused: Spec) -> History:
        others = [at for at, spec in enumerate(self.specs) if spec is not refused or at == self.position]
        return History(tuple(self.specs[at] for at in others), others.index(self.position))


@dataclass(eq=False)
class Document:
    project: Path | None = None
    unsaved: bool = False  # from the start, as pasted or recovered work is
    is_pasted: bool = False
    example: Example | None = None  # whose story it tells
    first_page: str = "Overview"
    remark: str = ""  # said once it has opened
    is_recalled: bool = False  # it opened with a correction that was made for another file
    saved: Spec | None = None
    stored: Project | None = None  # what its file held when this window last read or wrote it
    cache: Cache | None = None
    history: History = field(default_factory=History)  # up to what is shown

    @property
    def spec(self) -> Spec:
        return self.history.spec

    def differs(self, spec: Spec) -> bool:
        """Whether closing would lose work. What is merely being looked at is not work."""
        saved = self.saved
        return self.unsaved or (
            saved is not None
            and replace(spec, by=saved.by, across=saved.across, bins=saved.bins, sweep_down=saved.sweep_down) != saved
        )
