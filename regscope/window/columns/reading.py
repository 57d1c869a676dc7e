"""How one file is read and what is done with its rows, over a preview of its first ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit, QWidget

from regscope.chapters.blocks import Cell, Grid
from regscope.data.names import fold
from regscope.data.plan import Plan
from regscope.data.readers.load import Preview
from regscope.data.source import BY_POSITION, FILES_AS, LAYOUTS, Source
from regscope.project.assigning import with_roles
from regscope.project.editing import without_columns
from regscope.qt.literal import label
from regscope.study.spec import Spec
from regscope.window.state.session import Session
from regscope.window.widgets.controls import NumberBox, Picker, TickMenu, named
from regscope.window.widgets.grid_view import GridView
from regscope.window.widgets.layouts import column, frame

MOST_COLUMNS_SHOWN = 300
CONTROLS_ACROSS = 4
CHOICES: dict[str, dict[Any, str]] = {
    "separator": {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces"},
    "decimal": {".": "Point: 1,250.5", ",": "Comma: 1.250,5"},
    "day_first": {True: "Day first: 31/01", False: "Month first: 01/31"},
    "layout": LAYOUTS,
    "encoding": {
        "utf-8": "UTF-8",
        "utf-16": "UTF-16",
        "cp1252": "Western",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "cp1255": "Hebrew",
        "cp1256": "Arabic",
        "cp1257": "Baltic",
        "cp874": "Thai",
        "gb18030": "Chinese (GB)",
        "big5": "Chinese (Big5)",
        "cp932": "Japanese",
        "cp949": "Korean",
        "mac-roman": "Mac Roman",
    },
}
TITLES = {
    "sheet": "Sheet",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "day_first": "Dates",
    "encoding": "Encoding",
    "layout": "Layout",
    "layout_column": "Column of kinds or levels",
}
# These decide which rows and columns there are, so roles do not survive a change of them.
LAYOUT_CHOICES = ("sheet", "header_row", "separator", "encoding", "layout", "layout_column")


class ReadingPanel(QFrame):
    """`change` takes the Spec as it is to be, and `show_file` the place of the file to look at."""

    def __init__(self, session: Session, change: Callable[[Spec], None], show_file: Callable[[int], None]) -> None:
        super().__init__()
        self._change, self.place = change, 0
        self._spec: Spec | None = None
        self.file = Picker("File", show_file, 12)
        self.pickers = {name: Picker(title, partial(self._read, name), 12) for name, title in TITLES.items()}
        self.header_row = NumberBox("Header row", lambda value: self._read("header_row", int(value)), 0, 100_000)
        self.header_row.setSpecialValueText("None")
        self.missing = QLineEdit(placeholderText="−999, −9999, −99999")
        self.missing.setAccessibleName("Codes for missing values")
        self.missing.setToolTip("Codes that stand for a missing value, apart by spaces, or the word none")
        self.missing.editingFinished.connect(self.read_missing)
        self.files_as = Picker("The files hold", lambda kind: self._assign(files_as=kind), 12)
        self.matching = Picker(
            "Match rows by", lambda is_by_position: self._assign(by_position=is_by_position, keys=None), 12
        )
        self.lookup_keys = TickMenu("Look up by", self._choose_lookup_keys)
        controls: dict[str, QWidget] = {
            "File": self.file,
            **{TITLES[name]: picker for name, picker in self.pickers.items()},
            "Header row": self.header_row,
            "Missing values": self.missing,
            "The files hold": self.files_as,
            "Match rows by": self.matching,
            "Look up by": self.lookup_keys,
        }
        self._titled = {
            control: frame(column(label(title, "small"), control, spacing=1)) for title, control in controls.items()
        }
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(3)
        for place in range(CONTROLS_ACROSS):
            self._grid.setColumnStretch(place, 1)
        self.table = GridView(session)
        self.setLayout(column(self._grid, (self.table, 1), margin=6))

    @property
    def _source(self) -> Source:
        assert self._spec is not None
        return self._spec.inputs.sources[self.place]

    def show_spec(self, spec: Spec) -> None:
        """At once, so that the next change builds on the last."""
        self._spec, self.place = spec, min(self.place, len(spec.inputs.sources) - 1)
        codes = self._source.reading.missing
        self.missing.setText("" if codes is None else " ".join(codes) or "none")
        self.file.fill([(source.name, place) for place, source in enumerate(spec.inputs.sources)], self.place)

    def show_preview(self, shown: Preview | str, plan: Plan, host_columns: list[str]) -> None:
        """Text says why there is none. The choices stay open then, as one of them may make the file readable."""
        if isinstance(shown, str):
            self.table.show_grid(Grid("Preview", [Cell("Nothing can be shown")], [[Cell(shown)]]))
            shown = Preview((), (), (), (), self._source.reading, (), True)
        else:
            self.table.show_grid(_as_grid(shown))
        self._show_reading(shown, plan)
        applies = {
            self.file: self.file.count() > 1,
            self.pickers["sheet"]: bool(shown.sheets),
            self.pickers["separator"]: shown.is_text,
            self.pickers["encoding"]: shown.is_text,
            self.header_row: shown.is_text or bool(shown.sheets),
        } | self._show_steps(shown, plan, host_columns)
        while self._grid.takeAt(0):
            pass
        offered = [titled for control, titled in self._titled.items() if applies.get(control, True)]
        for place, titled in enumerate(offered):
            self._grid.addWidget(titled, *divmod(place, CONTROLS_ACROSS))
        for titled in self._titled.values():
            titled.setVisible(titled in offered)

    def _show_reading(self, shown: Preview, plan: Plan) -> None:
        given = self._source.reading
        shapes = [
            shape.value
            for source in plan.sources
            for (at, _), shape in zip(source.files, source.shapes, strict=True)
            if at == self.place
        ]
        step = shapes[0] if shapes else None
        read = replace(
            shown.reading,
            layout=step.layout if step else "none" if shapes else None,
            layout_column=getattr(step, "column", "") or None,
        )
        listed: dict[str, dict[Any, str]] = CHOICES | {
            "sheet": dict(named(shown.sheets)),
            "layout_column": {"": "None", **dict(named(shown.columns))},
        }
        for name, picker in self.pickers.items():
            guess, choice, options = getattr(read, name), getattr(given, name), dict(listed[name])
            choice = "none" if name == "layout" and given.reshape is False else choice
            is_guessed = guess is not None and choice is None
            automatic = f"{options.get(guess, guess).partition(':')[0]} (found)" if is_guessed else "Automatic"
            if choice is not None:
                options.setdefault(choice, str(choice))
            picker.fill([(automatic, None), *((text, value) for value, text in options.items())], choice)
        self.header_row.show_value(shown.reading.header_row or 0 if given.header_row is None else given.header_row)

    def _show_steps(self, shown: Preview, plan: Plan, host_columns: list[str]) -> dict[QWidget, bool]:
        """Returns whether each of their controls applies to this file."""
        assert self._spec is not None
        inputs, roles = self._spec.inputs, self._spec.roles
        purpose, guess = inputs.entries[self.place][0], plan.decisions.get("files_as")
        automatic = f"{FILES_AS[guess.value]} (found)" if guess and roles.files_as is None else "Automatic"
        self.files_as.fill([(automatic, None), *((text, kind) for kind, text in FILES_AS.items())], roles.files_as)
        self.matching.fill([("Their keys", False), ("Their position", True)], roles.by_position)
        prefix = f"{self._source.name}:"
        keys = [key.removeprefix(prefix) for key in plan.roles.lookup_keys or () if key.startswith(prefix)]
        self.lookup_keys.fill([*_possible_keys(host_columns, shown), BY_POSITION], keys)
        is_a_folder = bool(inputs.main.path and inputs.main.path.is_dir())
        return {
            self.pickers["layout"]: purpose != "lookup",
            self.pickers["layout_column"]: self.pickers["layout"].value not in (None, "none")
            or bool(self._source.reading.layout_column),
            self.files_as: purpose == "rows" and (bool(inputs.more) or is_a_folder),
            self.matching: purpose not in ("lookup", "history") and bool(plan.pivot or inputs.truth or inputs.others),
            self.lookup_keys: purpose == "lookup",
        }

    def read_missing(self) -> None:
        codes = tuple(code.rstrip(",;") for code in self.missing.text().replace("−", "-").split())
        self._read("missing", None if not codes else tuple(code for code in codes if code.lower() != "none"))

    def _read(self, name: str, value: Any) -> None:
        spec, source = self._spec, self._source
        choices: dict[str, Any] = {name: value, **({"reshape": None} if name == "layout" else {})}
        assert spec is not None
        if (reading := replace(source.reading, **choices)) != source.reading:
            sources = [
                replace(other, reading=reading) if at == self.place else other
                for at, other in enumerate(spec.inputs.sources)
            ]
            is_lookup = spec.inputs.entries[self.place][0] == "lookup"
            spec = replace(spec, inputs=spec.inputs.with_sources(sources))
            self._change(without_columns(spec) if name in LAYOUT_CHOICES and not is_lookup else spec)

    def _assign(self, **roles: Any) -> None:
        assert self._spec is not None
        self._change(with_roles(self._spec, **roles))

    def _choose_lookup_keys(self, keys: Sequence[str]) -> None:
        assert self._spec is not None
        prefix = f"{self._source.name}:"
        others = [key for key in self._spec.roles.lookup_keys or () if ":" in key and not key.startswith(prefix)]
        self._assign(lookup_keys=(*others, *(prefix + key for key in keys)) or None)


def _possible_keys(host_columns: Sequence[str], lookup: Preview) -> list[str]:
    """The names that both tables have, and then the lookup's first two columns against each of the others."""
    theirs = {fold(name) for name in lookup.columns}
    shared = [name for name in host_columns if fold(name) in theirs]
    return [
        *shared,
        *(f"{name}={first}" for first in lookup.columns[:2] for name in host_columns[:15] if name not in shared),
    ]


def _as_grid(shown: Preview) -> Grid:
    kinds = shown.kinds[:MOST_COLUMNS_SHOWN]
    header = [Cell("Row"), *(Cell(name, note=kind) for name, kind in zip(shown.columns, kinds, strict=False))]
    rows = [
        [
            Cell(str(number), number),
            *(Cell(text, 0.0 if kind == "number" else None) for text, kind in zip(cells, kinds, strict=False)),
        ]
        for number, cells in zip(shown.rows, shown.cells, strict=True)
    ]
    return Grid("Preview", header, rows)
