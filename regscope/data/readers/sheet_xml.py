"""The parts of an xlsx or ods file: each sheet's layout, and a version that the library can safely load."""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook

from regscope.base.errors import InputError
from regscope.base.parallel import abandon_on_cancel
from regscope.base.progress import checkpoint
from regscope.data import limits
from regscope.data.readers import ods_layout, xlsx_layout
from regscope.data.readers.sheet_layout import BYTES_PER_SLOT, Block, SheetLayout

_ODS_CONTENT = "content.xml"
# The DIMENSIONS record that opens each sheet of an xls file: its first and end row, and its first and end column.
_XLS_EXTENT = re.compile(rb"\x00\x02\x0e\x00(..\x00\x00..[\x00\x01]\x00.\x00.[\x00\x01])\x00\x00", re.DOTALL)
_BYTES_PER_XLS_SLOT = 100


class Package:
    """A workbook's sheets. Of the layout of an xls file, the library tells only the merged cells."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        self._parts: dict[str, str] = {}
        self._layouts: dict[str, SheetLayout] = {}
        self._too_large: set[str] = set()
        self._left_to_calculate = False
        with path.open("rb") as file:
            zipped = file.read(2) == b"PK"
        if not zipped:
            _check_xls_size(path, name)
        self.book = self._open(self._unpack() if zipped else {})

    def load(self, title: str) -> tuple[CalamineSheet, SheetLayout]:
        trimmed = self._survey_xlsx(title) if title in self._parts else {}
        layout = self._layouts.get(title)
        if layout and title in self._too_large:
            raise InputError(
                f'Sheet "{title}" of {self._name} is too large for memory: its cells span {layout.height:,} rows and '
                f"{layout.width:,} columns. Delete any stray cells far from the table.",
                "If the table is on another sheet, name it with --sheet." if len(self.book.sheet_names) > 1 else "",
            )
        book = self._open(trimmed) if trimmed else self.book
        sheet = abandon_on_cancel(partial(book.get_sheet_by_name, title, load_merged_cells=layout is None))
        if layout is None:
            corners = sheet.merged_cell_ranges
            layout = SheetLayout(
                [Block(*first, last[0] - first[0] + 1, last[1] - first[1] + 1) for first, last in corners]
            )
        return sheet, layout

    def _open(self, replaced: dict[str, bytes]) -> CalamineWorkbook:
        """The workbook with these parts in place of its own."""
        if not replaced:
            with self._path.open("rb") as file:
                return abandon_on_cancel(partial(CalamineWorkbook.from_filelike, file))
        copy = io.BytesIO()
        other_sheets = set(self._parts.values()) - set(replaced)
        with zipfile.ZipFile(self._path) as archive, zipfile.ZipFile(copy, "w") as target:
            for member in dict.fromkeys(archive.namelist()):
                checkpoint()
                if member not in other_sheets:
                    target.writestr(member, replaced.get(member) or archive.read(member))
        copy.seek(0)
        return abandon_on_cancel(partial(CalamineWorkbook.from_filelike, copy))

    def _unpack(self) -> dict[str, bytes]:
        """Look into the archive. Gives the parts that must be replaced before it is opened."""
        with zipfile.ZipFile(self._path) as archive:
            members, name = archive.namelist(), self._name
            if not any(member.startswith("xl/") or member == _ODS_CONTENT for member in members):
                raise InputError(f"{name} is a zip archive and not a workbook. Unpack it, and open the table in it.")
            limits.check_memory(name, 3 * sum(member.file_size for member in archive.infolist()))
            if {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(members):
                self._index(archive)
            return self._survey_ods(archive.read(_ODS_CONTENT)) if _ODS_CONTENT in members else {}

    def _index(self, archive: zipfile.ZipFile) -> None:
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        for sheet in book.iterfind(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            if (part := posixpath.normpath(targets.get(link, "")).lstrip("/")) in archive.namelist():
                self._parts[sheet.get("name", "")] = part
        self._left_to_calculate = any(
            item.get("fullCalcOnLoad") in ("1", "true") for item in book.iterfind("{*}calcPr")
        )

    def _survey_xlsx(self, title: str) -> dict[str, bytes]:
        part = self._parts[title]
        with zipfile.ZipFile(self._path) as archive:
            layout = self._layouts[title] = xlsx_layout.survey(_runs(archive, part), self._left_to_calculate)
            size, xml = archive.getinfo(part).file_size, b""
            if layout.is_sparse(size):
                xml = archive.read(part)
                xml = layout.without_strays(xml, list(xlsx_layout.filled_cells(xml)))
        if layout.is_too_sparse(size) or not limits.fits_in_memory(BYTES_PER_SLOT * layout.slots):
            self._too_large.add(title)
        return {part: xml} if layout.strays else {}

    def _survey_ods(self, content: bytes) -> dict[str, bytes]:
        """The library loads every sheet of an ods file at once, so one that is too large is emptied."""
        edits, slots = [], 0
        for title, place in ods_layout.sheets(content):
            xml = content[place]
            layout = self._layouts[title] = ods_layout.survey(xml)
            if layout.is_sparse(len(xml)):
                xml = layout.without_strays(xml, list(ods_layout.filled_cells(xml)))
            # It holds the values and the formulas in a rectangle each.
            if layout.is_too_sparse(len(xml)) or not limits.fits_in_memory(2 * BYTES_PER_SLOT * (slots + layout.slots)):
                self._too_large.add(title)
                edits.append((place, b""))
                continue
            slots += layout.slots
            if layout.strays:
                edits.append((place, xml))
        for place, xml in reversed(edits):
            content = content[: place.start] + xml + content[place.stop :]
        return {_ODS_CONTENT: content} if edits else {}


def _check_xls_size(path: Path, name: str) -> None:
    """The library lays out every sheet as a full rectangle on opening, and aborts the process if that does not fit."""
    extents = [struct.unpack("<IIHH", record)[1::2] for record in _XLS_EXTENT.findall(path.read_bytes())]
    if not limits.fits_in_memory(_BYTES_PER_XLS_SLOT * sum(rows * columns for rows, columns in extents)):
        rows, columns = max(extents, key=lambda extent: extent[0] * extent[1])
        raise InputError(
            f"{name} is too large for memory: the cells of one sheet span {rows:,} rows and {columns:,} columns. "
            "Delete any stray cells far from the table, or save it as xlsx."
        )


def _runs(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """A sheet in runs of whole rows, and then what follows the rows."""
    with archive.open(part) as file:
        rest = b""
        while chunk := file.read(2**20):
            checkpoint()
            xml = rest + chunk
            end = xml.rfind(b"row>")
            end = end + len(b"row>") if end >= 0 else max(0, xml.rfind(b"<"))
            yield xml[:end]
            rest = xml[end:]
        yield rest
