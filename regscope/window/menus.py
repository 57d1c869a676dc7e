"""The menus, as a table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Protocol

from PySide6.QtGui import QAction, QKeySequence

from regscope.project.examples import EXAMPLES
from regscope.window.files.opening import Opening
from regscope.window.files.saving import Saving
from regscope.window.pages import SHORTCUTS
from regscope.window.state.session import Session
from regscope.window.style import THEMES

if TYPE_CHECKING:
    from regscope.window.workspace import Workspace


Key = QKeySequence.StandardKey

EXPORTS = {".html": "&HTML Report", ".pdf": "&PDF Report", ".xlsx": "&Workbook", ".csv": "&CSV of Every Row"}
RECENT_MENU = "Open &Recent"


@dataclass(frozen=True)
class Command:
    text: str
    run: Callable[[], object]
    keys: Key | str = ""
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    # macOS moves these to the application menu, and would otherwise guess which from their texts.
    role: QAction.MenuRole = QAction.MenuRole.NoRole


@dataclass(frozen=True)
class Menu:
    text: str
    entries: tuple[Command | Menu | None, ...]  # None is a separator


class Commanded(Protocol):
    """What the menus ask of the window."""

    session: Session
    opening: Opening
    saving: Saving
    theme_choice: str

    @property
    def workspace(self) -> Workspace: ...
    def export(self, suffix: str) -> None: ...
    def close_review(self) -> None: ...
    def close(self) -> bool: ...
    def copy(self) -> None: ...
    def toggle_log_axes(self) -> None: ...
    def set_theme(self, choice: str) -> None: ...
    def show_about(self) -> None: ...
    def show_manual(self) -> None: ...


def menus(window: Commanded) -> tuple[Menu, ...]:
    session, opening, saving = window.session, window.opening, window.saving

    def is_open() -> bool:
        return session.result is not None

    def is_steady() -> bool:
        return is_open() and not session.is_loading

    def has_selection() -> bool:
        return session.selection is not None and is_steady()

    def has_exclusions() -> bool:
        return is_steady() and bool(session.spec.exclusions)

    def has_page(name: str) -> bool:
        return is_open() and name in window.workspace.page_list.listed

    def show_page(name: str) -> None:
        window.workspace.show_page(name)

    def is_theme(choice: str) -> bool:
        return window.theme_choice == choice

    file = (
        Command("&Open…", opening.choose_file, Key.Open),
        Command("Open &Folder…", opening.choose_folder),
        Menu(RECENT_MENU, ()),
        Menu("Open &Example", tuple(Command(e.name, partial(opening.open_example, e)) for e in EXAMPLES)),
        None,
        Command("A&dd a File…", opening.choose_file_to_join, "", is_steady),
        Command("&Use These Settings on Another File…", opening.reuse_settings, "", is_steady),
        Command("Compare &with an Earlier Review…", opening.choose_baseline, "", is_steady),
        Command("Colu&mns…", opening.show_columns, "Ctrl+K", is_steady),
        Command("Re&load", opening.reload, Key.Refresh, is_steady),
        None,
        Command("&Save Project", saving.save, Key.Save, is_open),
        Command("Save Project &As…", partial(saving.save, ask=True), "Ctrl+Shift+S", is_open),
        Menu(
            "E&xport",
            tuple(
                Command(f"{text}…", partial(window.export, suffix), "Ctrl+P" if suffix == ".pdf" else "", is_open)
                for suffix, text in EXPORTS.items()
            ),
        ),
        None,
        Command("&Close", window.close_review, "Ctrl+W", is_open),
        Command("&Quit", window.close, "Ctrl+Q", role=QAction.MenuRole.QuitRole),
    )
    edit = (
        Command("&Undo", partial(session.step, -1), Key.Undo, partial(session.can_step, -1)),
        Command("&Redo", partial(session.step, 1), Key.Redo, partial(session.can_step, 1)),
        None,
        Command("&Copy Table or Plot", window.copy, Key.Copy, is_open),
        Command("&Paste as New Data", opening.paste, Key.Paste),
        None,
        Command("&Filter…", lambda: window.workspace.scope.add_filter(), "Ctrl+F", is_steady),
        None,
        Command("&Exclude Selected Rows…", lambda: window.workspace.rows.exclude(), "Ctrl+E", has_selection),
        Command("Re&store Selected Rows", lambda: window.workspace.rows.restore(), "Ctrl+Shift+E", has_selection),
        Command("Restore &All Rows", lambda: session.edit(exclusions=()), "", has_exclusions),
        Command("C&lear Selection", partial(session.select, None), "Esc", has_selection),
        None,
        Command("Re&quirements…", lambda: window.workspace.edit_requirements(), "", is_steady),
        Command("&Notes…", lambda: window.workspace.edit_notes(), "", is_steady),
    )
    view = (
        *(
            Command(name, partial(show_page, name), f"Ctrl+{digit}", partial(has_page, name))
            for name, digit in SHORTCUTS.items()
        ),
        None,
        Command(
            "&Rows",
            lambda: window.workspace.toggle_rows(),
            "Ctrl+R",
            is_open,
            lambda: is_open() and window.workspace.shows_rows,
        ),
        Command("Rows Use&d and Left Out…", lambda: window.workspace.show_ledger(), "", is_open),
        Command("&Log Axes", window.toggle_log_axes, "Ctrl+L", is_open, lambda: session.log_axes),
        Menu(
            "&Theme",
            tuple(
                Command(text, partial(window.set_theme, choice), checked=partial(is_theme, choice))
                for choice, text in THEMES.items()
            ),
        ),
    )
    about = Command("&About RegScope", window.show_about, role=QAction.MenuRole.AboutRole)
    help_ = (Command("&Manual", window.show_manual, Key.HelpContents), about)
    return Menu("&File", file), Menu("&Edit", edit), Menu("&View", view), Menu("&Help", help_)
