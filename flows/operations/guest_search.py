"""Full-text search for guest ids in files whose schema is unknown or cannot be trusted."""

import gzip
import html
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, cast

import duckdb
import polars as pl
import polars.selectors as cs

from hotel_rfm.flows.extract.cells import cast_to_text
from hotel_rfm.flows.extract.readers.files import PARQUET_SIGNATURE, ZIP_SIGNATURE
from hotel_rfm.flows.extract.readers.text_files import GZIP_SIGNATURE
from hotel_rfm.flows.runtime.arrow_streams import StreamError
from hotel_rfm.flows.runtime.duckdb_client import iter_query_chunks, quote_identifier, quote_literal

_CHUNK_BYTES = 1 << 22
_UTF16_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")
_SEARCHED_ENCODINGS = ("utf-8", "cp1252", "gb18030")
_READ_ERRORS = (
    OSError,
    EOFError,
    StreamError,
    RuntimeError,
    zipfile.BadZipFile,
    duckdb.Error,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)


def can_contain_guests(path: Path, guest_ids: Sequence[str], connection: duckdb.DuckDBPyConnection) -> bool:
    """Return whether the file at `path` contains any of `guest_ids` as a separate word, or cannot be read.

    The search ignores case. It covers text, Parquet, gzip and zip files (including xlsx), and DuckDB databases,
    which it attaches read-only to `connection`.
    """
    pattern = _compile_id_pattern(guest_ids)
    try:
        with path.open("rb") as file:
            is_duckdb = file.read(12)[8:] == b"DUCK"  # the signature follows an 8-byte checksum
            file.seek(0)
            texts = _iter_duckdb_text(path, connection) if is_duckdb else _iter_file_text(file)
            return any(map(pattern.search, texts))
    except _READ_ERRORS:
        return True


def _compile_id_pattern(guest_ids: Sequence[str]) -> re.Pattern[str]:
    """Compile a case-insensitive pattern that matches any of `guest_ids` as a separate word.

    Any whitespace may separate an id's tokens. The parts of a composite id ("a|b") may also be separated by a comma or
    a space.
    """
    variants = {guest_id.replace("|", separator) for guest_id in guest_ids for separator in "|, "}
    alternatives = [r"\s*".join(map(re.escape, re.findall(r"\w+|\S", variant))) for variant in variants]
    return re.compile(rf"(?<![\w.-])(?:{'|'.join(alternatives)})(?![\w-]|\.\d)", re.IGNORECASE)


def _iter_file_text(file: IO[bytes]) -> Iterator[str]:
    """Yield the text of the seekable `file` in chunks, recursing into gzip and zip archives.

    Parquet is yielded column by column, and a zip's XML members without their tags. Text without a UTF-16 byte order
    mark is yielded in each of _SEARCHED_ENCODINGS.
    """
    signature = file.read(4)
    file.seek(0)
    if signature == PARQUET_SIGNATURE:
        rows = pl.scan_parquet(file)
        rows.collect_schema()  # raises for a type that polars lacks, where `collect_batches` would yield nothing
        yield from _iter_column_text(rows.collect_batches())
    elif signature.startswith(GZIP_SIGNATURE):
        yield from _iter_file_text(cast(IO[bytes], gzip.GzipFile(fileobj=file)))
    elif signature == ZIP_SIGNATURE:
        with zipfile.ZipFile(file) as archive:
            for member_name in archive.namelist():
                for text in _iter_file_text(archive.open(member_name)):
                    yield html.unescape(re.sub(r"<[^>]*>", "\n", text)) if member_name.endswith(".xml") else text
    elif signature.startswith(_UTF16_BYTE_ORDER_MARKS):
        text_stream = io.TextIOWrapper(file, "utf-16", errors="replace")
        while text := text_stream.read(_CHUNK_BYTES) + text_stream.readline(_CHUNK_BYTES):
            yield text
    else:
        while chunk := file.read(_CHUNK_BYTES) + file.readline(_CHUNK_BYTES):
            yield from {chunk.decode(encoding, "replace") for encoding in _SEARCHED_ENCODINGS}


def _iter_duckdb_text(path: Path, connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    """Yield the text and numeric columns of every table in the DuckDB database at `path`, as strings.

    The database is attached read-only to `connection` as `searched`, and stays attached until the next call.
    """
    connection.sql("DETACH DATABASE IF EXISTS searched")
    connection.sql(f"ATTACH {quote_literal(path)} AS searched (READ_ONLY, TYPE duckdb)")
    tables = connection.sql("SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = 'searched'")
    for schema_name, table_name in tables.fetchall():
        query = f"FROM searched.{quote_identifier(schema_name)}.{quote_identifier(table_name)}"
        yield from _iter_column_text(iter_query_chunks(connection, query, _CHUNK_BYTES))


def _iter_column_text(chunks: Iterable[pl.DataFrame]) -> Iterator[str]:
    """Yield each string, categorical or numeric column of each chunk as one string, with a line for each value."""
    # Another tool may have stored the ids as numbers or as categories.
    candidate_columns = cs.string(include_categorical=True) | cs.enum() | cs.numeric()
    for chunk in chunks:
        yield from (cast_to_text(column).str.join("\n").item() for column in chunk.select(candidate_columns))
