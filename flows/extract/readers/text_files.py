"""Decompression, decoding and normalization of text files.

Text is *normalized* if it is uncompressed UTF-8 with one type of line ending, no blank lines, and exactly one row on
each line. DuckDB can then scan it, and a row's index gives its line number.
"""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, cast

import numpy as np
lazy import chardet

from hotel_rfm.config.errors import AmbiguousInputError, InputError
from hotel_rfm.flows.extract.parsers.dates import parse_date_cell

GZIP_SIGNATURE = b"\x1f\x8b"
MAX_LINE_CHARACTERS = 1_000_000

_PREFIX_BYTES = 1 << 18  # a typical daily export fits, so each of thousands of such files is opened only once
_CHUNK_BYTES = 1 << 17  # the allocator does not reuse larger buffers, which doubles the cost of a scan
_ENCODING_SAMPLE_BYTES = 1 << 16
_PRIMARY_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
_SECONDARY_ENCODINGS = ["cp932", "cp949", "cp1251"]  # candidates only if the text appears to be in a non-Latin script
_SUGGESTED_ENCODINGS = ["cp1252", "cp1250", "cp1254", "gb18030", *_SECONDARY_ENCODINGS]
_NON_ASCII_WORD_PATTERN = re.compile(rb"[A-Za-z]*[\x80-\xff][\x40-\xff]*")
# Three consecutive non-ASCII bytes, or one double-byte character on its own. Both are rare in cp1252.
_NON_LATIN_WORD_PATTERN = re.compile(rb"[\x80-\xff]{3}|^[\x80-\xff]{2}$")
_MIN_ROW_CELLS = 3  # a guest, a date and an amount
_LINE_FEED = ord("\n")
_CARRIAGE_RETURN = ord("\r")
_QUOTE = ord('"')


@dataclass(frozen=True)
class BinaryFile:
    """A file on disk, with its first bytes cached in memory."""

    path: Path
    name: str  # as shown in error messages
    prefix: bytes  # the first _PREFIX_BYTES bytes, or all bytes of a smaller file

    @staticmethod
    def from_path(path: Path, name: str) -> BinaryFile:
        """Return the file at `path`, with its first _PREFIX_BYTES bytes read. Raise InputError if it cannot be read."""
        try:
            with path.open("rb") as stream:
                return BinaryFile(path, name, stream.read(_PREFIX_BYTES))
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None

    @property
    def is_compressed(self) -> bool:
        """Whether the file starts with the gzip signature."""
        return self.prefix.startswith(GZIP_SIGNATURE)

    def open_raw(self) -> IO[bytes]:
        """Return a stream of the stored bytes, from memory if `prefix` contains all of them."""
        return io.BytesIO(self.prefix) if len(self.prefix) < _PREFIX_BYTES else self.path.open("rb")

    @contextmanager
    def open_decompressed(self) -> Iterator[IO[bytes]]:
        """Yield a stream of the content, decompressed if necessary. Raise InputError for corrupt gzip data."""
        try:
            with self.open_raw() as stream:
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if self.is_compressed else stream
        except EOFError, zlib.error, gzip.BadGzipFile:
            raise InputError(f"{self.name} is a truncated or corrupt gzip file. Export or copy it again.") from None


@dataclass(frozen=True)
class TextFile:
    """A file whose encoding is known. `inspect_text_file` creates it."""

    binary_file: BinaryFile
    encoding: str
    is_normalized: bool  # False also if it was not checked
    ends_mid_line: bool  # the last line has no line ending, so the file may be truncated; False for gzip files

    @property
    def name(self) -> str:
        """The file's name in error messages."""
        return self.binary_file.name

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """Yield a stream of the decoded text, with universal newlines and no byte order mark.

        Raise AmbiguousInputError, with other encodings as its answers, if the text does not decode.
        """
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        try:
            with self.binary_file.open_decompressed() as stream:
                yield io.TextIOWrapper(stream, encoding)
        except UnicodeError:
            raise AmbiguousInputError(
                f"{self.name} is not valid {self.encoding} text. Set source.encoding to its encoding (such as "
                "cp1252 or gb18030), or save it again as UTF-8.",
                [{"encoding": suggestion} for suggestion in _SUGGESTED_ENCODINGS if suggestion != self.encoding],
            ) from None


def inspect_text_file(file: BinaryFile, encoding: str | None, check_normalized: bool = False) -> TextFile:
    """Determine the encoding of `file` and, optionally, whether it is normalized.

    Args:
        file: The file to inspect.
        encoding: The configured encoding, or None to detect it. With "cp1252", Unicode is still detected: almost any
            bytes are valid cp1252, so a later export in Unicode would otherwise be misread with no error.
        check_normalized: Whether to check every line. This is useful only if the file may be scanned without a copy.

    Raises:
        InputError: The content is not text, or is corrupt gzip data.
    """
    is_normalized = check_normalized and not file.is_compressed
    sample, line_endings = b"", set[str | None]()
    with file.open_decompressed() as stream:
        # Each chunk starts at the start of a line. With CR line endings, the file is one long line: not normalized.
        while chunk := stream.read(_CHUNK_BYTES) + stream.readline(MAX_LINE_CHARACTERS):
            is_first_chunk = not line_endings
            if is_first_chunk and b"\0" in chunk[:_ENCODING_SAMPLE_BYTES]:  # UTF-16 or binary data
                is_normalized, sample = False, chunk[:_ENCODING_SAMPLE_BYTES]
                break
            if len(sample) < _ENCODING_SAMPLE_BYTES and not chunk.isascii():
                sample += b"".join(line for line in chunk.splitlines(keepends=True) if not line.isascii())
            line_endings.add(_detect_normalized_line_ending(chunk) if is_normalized else None)
            is_normalized = is_normalized and line_endings in ({"\n"}, {"\r\n"})
            if not is_normalized and len(sample) >= _ENCODING_SAMPLE_BYTES:
                break
    if encoding in (None, "cp1252"):
        candidates = [candidate for candidate in _PRIMARY_ENCODINGS if not encoding or candidate != "gb18030"]
        encoding = _detect_encoding(sample, file.name, candidates)
    return TextFile(
        file,
        encoding,
        is_normalized=is_normalized and encoding in ("utf-8", "utf-8-sig"),
        ends_mid_line=not file.is_compressed and not _has_final_line_ending(file),
    )


def _detect_encoding(sample: bytes, file_name: str, candidates: list[str]) -> str:
    """Return the Python codec name of the encoding of `sample`. Raise InputError if it is binary data.

    If `candidates` include gb18030 and most non-ASCII words are non-Latin, _SECONDARY_ENCODINGS are candidates too.
    They cannot always be: chardet then misreads some cp1252 files that have only a few accented names.
    """
    if "gb18030" in candidates and b"\0" not in sample:
        # Each word once: repetitions and the surrounding ASCII make chardet confuse the non-Latin encodings.
        words = dict.fromkeys(_NON_ASCII_WORD_PATTERN.findall(sample))
        if sum(bool(_NON_LATIN_WORD_PATTERN.search(word)) for word in words) > len(words) / 2:
            sample, candidates = b" ".join(words), [*candidates, *_SECONDARY_ENCODINGS]
    encoding = chardet.detect(sample, include_encodings=candidates, no_match_encoding="utf-8")["encoding"]
    if encoding is None:
        raise InputError(
            f"{file_name} is not a table. The supported formats are CSV, delimited text, Parquet and Excel."
        )
    return codecs.lookup(encoding).name


def _has_final_line_ending(file: BinaryFile) -> bool:
    """Return whether the file ends in LF or CR, ignoring UTF-16's NUL bytes and a DOS end-of-file character."""
    with file.open_raw() as stream:
        stream.seek(max(stream.seek(0, io.SEEK_END) - 4, 0))
        return stream.read().rstrip(b"\0\x1a").endswith((b"\n", b"\r"))


def _detect_normalized_line_ending(chunk: bytes) -> str | None:
    """Return the line ending, LF or CRLF, of all lines in `chunk`, or None if the lines need normalization.

    They need it if line endings are mixed, or if a line is blank, is too long or ends inside a quoted cell.
    """
    byte_values = np.frombuffer(chunk, np.uint8)
    is_line_feed, has_crlf = byte_values == _LINE_FEED, _CARRIAGE_RETURN in chunk
    if has_crlf and (
        chunk.endswith(b"\r") or not np.array_equal((byte_values == _CARRIAGE_RETURN)[:-1], is_line_feed[1:])
    ):
        return None
    line_ending = "\r\n" if has_crlf else "\n"
    stride = len(line_ending)
    has_blank_line = is_line_feed[:stride].any() or (is_line_feed[stride:] & is_line_feed[:-stride]).any()
    # Only the last line can be too long: the others fit in one read of _CHUNK_BYTES.
    last_line_length = len(chunk) - chunk.rfind(b"\n", 0, -1)
    if has_blank_line or last_line_length > MAX_LINE_CHARACTERS:
        return None
    if _QUOTE in chunk:
        quote_offsets = np.flatnonzero(byte_values == _QUOTE)
        if len(quote_offsets) % 2 or (np.searchsorted(quote_offsets, np.flatnonzero(is_line_feed)) % 2).any():
            return None
    return line_ending


def append_normalized_text(file: TextFile, delimiter: str, skipped_line_count: int, output_path: Path) -> int:
    """Append the normalized text of `file`, after its first `skipped_line_count` lines, to `output_path`.

    Return the number of lines written. Each input line gives one output line, which preserves line numbers: a blank
    line, or a continuation line of a quoted cell, becomes a row of empty cells. Raise InputError for an unclosed quote,
    a line that is too long, or text that does not decode.
    """
    with file.open_text() as stream, output_path.open("ab") as output:
        for _ in range(skipped_line_count):
            stream.readline()
        line_count = skipped_line_count
        while chunk := stream.read(_CHUNK_BYTES) + stream.readline(MAX_LINE_CHARACTERS):
            encoded_chunk = chunk.encode()
            if _detect_normalized_line_ending(encoded_chunk) is None:
                lines = _normalize_lines(io.StringIO(chunk), stream, delimiter, file.name, line_count)
                encoded_chunk = "".join(lines).encode()
            encoded_chunk += b"" if encoded_chunk.endswith(b"\n") else b"\n"
            output.write(encoded_chunk)
            line_count += int(np.count_nonzero(np.frombuffer(encoded_chunk, np.uint8) == _LINE_FEED))
    return line_count - skipped_line_count


def validate_line_length(line: str, file_name: str, line_number: int) -> None:
    """Raise InputError if `line` has MAX_LINE_CHARACTERS characters or more."""
    if len(line) >= MAX_LINE_CHARACTERS:
        raise InputError(
            f"{file_name}, line {line_number}, is over {MAX_LINE_CHARACTERS:,} characters long. "
            "Check that the file is a table with one row on each line."
        )


def _normalize_lines(
    lines: IO[str], following_lines: IO[str], delimiter: str, file_name: str, line_number: int
) -> Iterator[str]:
    """Yield the normalized text of `lines`, with the line breaks in quoted cells replaced by spaces.

    A quoted cell that is still open at the end of `lines` continues in `following_lines`. `line_number` is the number
    of the line before `lines`. A blank line or a continuation line becomes a row of empty cells. Raise InputError for
    an unclosed quote or a line that is too long.
    """
    empty_row = delimiter + "\n"
    for line in lines:
        line_number += 1
        validate_line_length(line, file_name, line_number)
        if line.count('"') % 2 == 0:
            yield line if line.strip() else empty_row
            continue
        reader = csv.reader(chain([line], lines, following_lines), delimiter=delimiter, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            cells = []
        continuation_lines = (*cell.split("\n")[1:] for cell in cells)
        if not cells or any(_is_separate_row(text.split(delimiter), cells) for text in continuation_lines):
            raise InputError(
                f'{file_name}, line {line_number}: a quote (") opens a cell and does not close it before the next row. '
                "Correct that line, or export the file again if it is truncated."
            )
        quoted_cells = ('"' + cell.replace('"', '""').replace("\n", " ") + '"' for cell in cells)
        yield delimiter.join(quoted_cells) + "\n" + empty_row * (reader.line_num - 1)
        line_number += reader.line_num - 1


def _is_separate_row(line_cells: list[str], row_cells: list[str]) -> bool:
    """Return whether a line inside a quoted cell is really a row that an unbalanced quote has enclosed.

    It is if its `line_cells` are at least as many as the enclosing `row_cells`, with dates at the same indices. If
    `row_cells` has no date, a date at any index suffices. False if it has fewer than _MIN_ROW_CELLS cells.
    """
    if not len(line_cells) >= len(row_cells) >= _MIN_ROW_CELLS:
        return False
    date_indices = [index for index, cell in enumerate(row_cells) if _is_date(cell)]
    if not date_indices:  # the quote opened before the row's dates
        return any(map(_is_date, line_cells))
    return all(_is_date(line_cells[index]) for index in date_indices)


def _is_date(cell: str) -> bool:
    """Return whether `cell` is a date in either order, with or without a time. A serial number is not."""
    return any(parse_date_cell(cell.strip()))
