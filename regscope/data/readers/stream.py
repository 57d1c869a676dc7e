"""A text source as blocks of UTF-8 that end where a row ends."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from regscope.base.errors import InputError
from regscope.data import limits
from regscope.data.readers.formats import GZIP, damaged
from regscope.data.source import Source
from regscope.data.tables.parts import checked_parts

FIRST_BLOCK_BYTES = 2**18
BLOCK_BYTES = 2**20  # larger ones save little time, and several are held at once

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ENCODING_HINT = "Name it with --encoding; UTF-16 with no byte-order mark is utf-16-le."
# A JSON record, or a line with a number in it.
_DATA_LINE = re.compile(rb'^\s*\{|(?:^|[,;\t|])"?-?\d[\d.]*(?:[eE][-+]?\d+)?"?\s*(?:$|[,;\t|])')
_CONTROL = bytes([*range(9), *range(14, 26), *range(28, 32)])


class TextStream:
    """Can be read more than once. `share` is how much of the source the last block reached."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.encoding = source.reading.encoding if source.path else "utf-8"
        self.share = 0.0

    def chunks(self, size: int = BLOCK_BYTES, errors: str = "strict") -> Generator[bytes, None, None]:
        """UTF-8, cut anywhere between characters."""
        name, decoder = self.source.name, None
        for index, chunk in enumerate(self._raw(size)):
            if decoder is None and (self.encoding or not chunk.isascii()):
                self.encoding = self.encoding or _detect(chunk, name)
                decoder = decoder_for(self.encoding, errors)
            if decoder and not (self.encoding == "utf-8" and chunk.isascii()):
                try:
                    chunk = decoder.decode(chunk).encode()
                except UnicodeError:
                    message = f"{name} is not {self.encoding} text throughout: it is damaged or has another encoding."
                    raise InputError(message, _ENCODING_HINT) from None
            if index == 0:
                chunk = chunk.removeprefix(codecs.BOM_UTF8)
                if len(chunk) - len(chunk.translate(None, _CONTROL)) > max(2, len(chunk) / 20):
                    raise _not_text(name)
            yield chunk
        if decoder and decoder.getstate()[0] and errors == "strict":
            raise damaged(name, f"{self.encoding} text")

    def _raw(self, block_size: int) -> Iterator[bytes]:
        path, text = self.source.path, self.source.text or ""
        if path and path.is_dir():
            yield from self._joined(path, block_size)
            return
        with path.open("rb") if path else io.BytesIO(text.encode(errors="replace")) as file:
            for chunk, share in _blocks(file, block_size, self.source.name):
                self.share = share
                yield chunk

    def _joined(self, folder: Path, block_size: int) -> Iterator[bytes]:
        """The parts one after another, under one header."""
        name, header = self.source.name, None
        parts = checked_parts(folder, name)
        if any(part.parent != folder for part in parts):
            raise InputError(f"{name} holds text files in partitions. Write it as Parquet, or without partitions.")
        sizes = [part.stat().st_size for part in parts]
        before, total = 0, sum(sizes)
        for part, size in zip(parts, sizes, strict=True):
            chunk = b""
            with part.open("rb") as file:
                for turn, (chunk, share) in enumerate(_blocks(file, block_size, name)):
                    if turn == 0:
                        line, _, rest = chunk.removeprefix(codecs.BOM_UTF8).partition(b"\n")
                        own = b"" if _DATA_LINE.search(line) else line.strip()
                        if header is None:
                            header = own
                        elif own != header and (header or own):
                            raise InputError(f"{name}/{part.name} has another header than {parts[0].name}.")
                        elif header:
                            chunk = rest
                    self.share = (before + share * size) / total
                    if chunk:
                        yield chunk
            if chunk and not chunk.endswith(b"\n"):
                yield b"\n"
            before += size


def _blocks(file: BinaryIO, block_size: int, name: str) -> Iterator[tuple[bytes, float]]:
    """Unpacked, each with the share of the file that it reaches."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    packed = file.read(2) == GZIP
    file.seek(0)
    with gzip.GzipFile(fileobj=file) if packed else nullcontext(file) as reader:
        wanted = FIRST_BLOCK_BYTES
        try:
            while chunk := reader.read(wanted):
                # Ending on a whole character lets any chunk serve as the sample for the encoding.
                while chunk[-1] >= 0x80 and len(chunk) < wanted + 1024 and (more := reader.read(2)):
                    chunk += more
                yield chunk, file.tell() / size
                wanted = block_size
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise damaged(name, "a gzip file") from None


def _detect(sample: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # The library's own ranking goes by language, and takes a UTF-8 minus sign among digits for Windows-1252.
    fitting = [match.encoding for match in from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)]
    if not fitting:
        raise _not_text(name)
    return codecs.lookup(min(fitting, key=_ENCODINGS.index)).name


def decoder_for(encoding: str, errors: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # refuses codecs that are not for text
        return codecs.getincrementaldecoder(encoding)(errors)
    except (LookupError, ValueError):
        raise InputError(f'"{encoding}" is not a known encoding. Usual ones are utf-8, utf-16 and cp1252.') from None


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is not a table that RegScope reads: it is binary or damaged, or text in an unusual encoding.",
        "Name an encoding with --encoding, such as utf-16-le.",
    )


def row_blocks(chunks: Iterable[bytes], name: str, separator: str | None = None) -> Iterator[bytes]:
    """Cut at line ends. With a `separator`, line ends inside quoted cells do not count."""
    rest = b""
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        block, rest = (b"".join((rest, memoryview(chunk)[:end])), chunk[end:]) if end else (b"", rest + chunk)
        if separator and (opening := _open_quote(block, separator)) is not None:
            end = max(block.rfind(b"\n", 0, opening), block.rfind(b"\r", 0, opening)) + 1
            if len(block) - end > limits.MAX_LINE_BYTES:
                raise _unclosed(name, block[end:])
            block, rest = block[:end], block[end:] + rest
        if len(rest) > limits.MAX_LINE_BYTES:
            raise InputError(f"{name} has a line that is too large: the limit is {limits.MAX_LINE_BYTES >> 20} MB.")
        if block:
            yield block
    if separator and (opening := _open_quote(rest, separator)) is not None:
        raise _unclosed(name, rest[rest.rfind(b"\n", 0, opening) + 1 :])
    if rest:
        yield rest


def _open_quote(block: bytes, separator: str) -> int | None:
    """Where a quoted cell starts that does not end in this block. An inch mark inside a cell starts none."""
    if b'"' not in block or block.count(b'"') % 2 == 0:
        return None
    edge = re.escape(separator.encode()) + rb"\r\n"
    inside = rb'(?<=[^%b])"' % edge
    quoted = rb'"(?>(?:[^"\r\n]++|"")*)"|"(?>(?:[^"]++|"")*)"(?![^%b])' % edge
    found = re.match(rb'(?:(?>[^"]++|%b|%b))*+' % (inside, quoted), block)
    return found.end() if found and found.end() < len(block) else None


def _unclosed(name: str, line: bytes) -> InputError:
    start = line[:60].decode(errors="ignore").splitlines()[0]
    return InputError(f"{name} has a quotation mark that is never closed, in the line that starts: {start}")
