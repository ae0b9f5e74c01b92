"""Exact parsing of amounts, which may have thousands separators, a sign and a currency.

`parse_amounts` parses text under both decimal separators, and `AmountParser` infers which one each file uses. Amounts
are Int64 counts of ten-thousandths, as in `transforms.money`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import polars as pl

from hotel_rfm.config.questions import Answer
from hotel_rfm.flows.extract.cells import cast_to_text
from hotel_rfm.flows.extract.parsers.currency_labels import can_have_decimals, is_currency, normalize_currency
from hotel_rfm.flows.extract.parsers.format_inference import CandidateColumn, FormatInference
from hotel_rfm.flows.extract.parsers.parse_cache import ParseCache
from hotel_rfm.flows.extract.parsers.row_locations import LocatedColumn, RowLocations
from hotel_rfm.transforms.bookings.currency import AMBIGUOUS_SYMBOLS
from hotel_rfm.transforms.dictionary_encoding import DictionaryColumn
from hotel_rfm.transforms.money import DECIMAL_SCALE, cast_decimal_to_units

# The names of the two formats. They appear in error messages and are stored in the manifest.
DECIMAL_POINT = "written with a decimal point"
DECIMAL_COMMA = "written with a decimal comma"

_ANSWER_BY_FORMAT: dict[str, Answer] = {DECIMAL_POINT: {"decimal": "."}, DECIMAL_COMMA: {"decimal": ","}}
_FORMAT_SAMPLE_ROW_COUNT = 5  # per file and batch
_AMOUNT_DTYPE = pl.Decimal(16, DECIMAL_SCALE)  # below 10¹²: a larger value is a card number or a typing error

# Full-width digits and separators, and special spaces. NFKC would also turn a footnote's ² into a digit.
_ASCII_REPLACEMENTS = dict(zip("０１２３４５６７８９．，\xa0\u202f\u2009\u3000", "0123456789.,    ", strict=True))
_ACCOUNTING_ZERO_PATTERN = r"^([^\d–-]*)[–-]([^\d–-]*)$"  # "$ -"
_NUMBER_PATTERN = r"[0-9](?:[0-9.,'’ ]*[0-9])?(?:[eE][+-][0-9]+)?"
# The text of an amount, with # in place of its number. `no_cents` is the ",-" of "120,-".
_TEMPLATE_PATTERN = re.compile(r"(?P<prefix>[^#]*)#(?P<no_cents>[.,/]--?)?(?:\.(?!\S))?(?P<suffix>[^#]*)")


def cast_to_units(column: pl.Series) -> pl.Series:
    """Return numbers, or plain text such as "-12.5", in ten-thousandths. Other text, and 10¹² or more, become null."""
    return pl.select(cast_decimal_to_units(pl.lit(column).cast(_AMOUNT_DTYPE, strict=False))).to_series()


def parse_amounts(values: pl.Series) -> pl.DataFrame:
    """Parse the String column `values` under both decimal separators.

    Return a row per value, with the stripped `text`, its `currency` label if it has one, and the columns DECIMAL_POINT
    and DECIMAL_COMMA: the amount in ten-thousandths, or null if the text does not fit that format or is 10¹² or more.
    """
    text = values.str.strip_chars()
    normalized = text.str.replace_many(_ASCII_REPLACEMENTS).str.replace(_ACCOUNTING_ZERO_PATTERN, "${1}0${2}")
    templates = DictionaryColumn.encode(normalized.str.replace(_NUMBER_PATTERN, "#"))
    affixes = pl.DataFrame(
        [_parse_affixes(template or "") for template in templates.values], _AFFIXES_SCHEMA, orient="row"
    )[templates.codes]
    return affixes.with_columns(number=normalized.str.extract(_NUMBER_PATTERN, 0), text=text).select(
        "text",
        "currency",
        _parse_number(decimal_separator=".", thousands_separator=",").alias(DECIMAL_POINT),
        _parse_number(decimal_separator=",", thousands_separator=".").alias(DECIMAL_COMMA),
    )


class _Affixes(NamedTuple):
    """What the text before and after a number says about the amount. The defaults denote invalid text."""

    sign: int | None = None  # 1 or -1
    currency: str | None = None
    number_prefix: str = ""  # "0." for ".5", whose number is "5"
    is_integer: bool = False  # as "120,-" and amounts in yen are


_AFFIXES_SCHEMA = pl.Schema(
    {"sign": pl.Int64, "currency": pl.String, "number_prefix": pl.String, "is_integer": pl.Boolean}
)


def _parse_affixes(template: str) -> _Affixes:
    """Parse the text of an amount whose number has been replaced by #, such as "(€#)".

    Parentheses denote a negative amount. Return `_Affixes()`, whose `sign` is None, if there is not exactly one #, or
    for invalid signs, several currencies or any other word.
    """
    match = _TEMPLATE_PATTERN.fullmatch(re.sub("[−–—]", "-", unicodedata.normalize("NFKC", template)))
    if not match:
        return _Affixes()
    prefix, number_prefix = match["prefix"].removeprefix("'"), ""
    if re.search(r"(?<![^\W\d_])[.,]$", prefix):  # the separator of ".5", but not the period of "Rs.5"
        prefix, number_prefix = prefix[:-1], "0" + prefix[-1]
    affix_text = f"{prefix} {match['suffix']}"
    signs = re.sub(r"[^-+()]", "", affix_text)
    labels = {normalize_currency(word) for word in re.sub(r"[-+()]", " ", affix_text).split()}
    currencies = labels - AMBIGUOUS_SYMBOLS.keys() or labels  # "$120 USD" is in USD
    if signs not in ("", "+", "-", "()") or len(currencies) > 1 or not all(map(is_currency, currencies)):
        return _Affixes()
    currency = next(iter(currencies), None)
    is_integer = bool(match["no_cents"] or (currency and not can_have_decimals(currency)))
    return _Affixes(-1 if signs in ("-", "()") else 1, currency, number_prefix, is_integer)


def _parse_number(decimal_separator: str, thousands_separator: str) -> pl.Expr:
    """Return an expression for the signed amount in ten-thousandths, from `number` and the _AFFIXES_SCHEMA columns.

    It is null if the number does not fit these separators. Spaces and apostrophes can also separate thousands.
    """
    number, decimal = pl.col("number_prefix") + pl.col("number"), re.escape(decimal_separator)
    groups = "|".join(rf"(?:{separator}[0-9]{{3}})+" for separator in (re.escape(thousands_separator), " ", "['’]"))
    indian_grouping = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if thousands_separator == "," else ""  # 1,23,456
    pattern = rf"^(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}){indian_grouping})(?:{decimal}[0-9]+)?(?:[eE][+-][0-9]+)?$"
    canonical = number.str.replace_many([thousands_separator, " ", "'", "’", decimal_separator], ["", "", "", "", "."])
    # In "1.200,-" and "¥12,000", the last three digits cannot be decimals.
    separates_thousands = pl.col("is_integer") & number.str.contains(rf"^[1-9][0-9]{{0,2}}{decimal}[0-9]{{3}}$")
    return pl.when(number.str.contains(pattern) & ~separates_thousands).then(
        cast_decimal_to_units(canonical.cast(_AMOUNT_DTYPE, strict=False)) * pl.col("sign")
    )


class AmountParser:
    """Parses the amount columns of one table, and infers each file's decimal separator in `decimal_format`.

    Args:
        decimal_separator: The value of `source.decimal`: ".", "," or None.
        file_count: The number of files in the table.
        reread_columns: Reads all amount columns again from the start, if the rows so far do not show the separator.
    """

    def __init__(
        self, decimal_separator: str | None, file_count: int, reread_columns: Callable[[], Iterable[LocatedColumn]]
    ) -> None:
        configured_format = {".": DECIMAL_POINT, ",": DECIMAL_COMMA, None: None}[decimal_separator]
        self._reread_columns = reread_columns
        self._cache = ParseCache(parse_amounts)
        self.decimal_format = FormatInference(_ANSWER_BY_FORMAT, configured_format, file_count, self._parse_full_table)

    def parse_column(self, column: LocatedColumn) -> pl.DataFrame:
        """Return each row's `amount` in ten-thousandths, its `currency` label, and `is_unreadable`.

        A blank cell has a null amount, but is not unreadable. Update `decimal_format`, and raise AmbiguousFormatError
        if a required row depends on a decimal separator that cannot be inferred.
        """
        cells, locations = column.cells, column.locations
        if cells.dtype.is_numeric():
            cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
            amounts = cast_to_units(cast_to_text(cells) if cells.dtype == pl.Float32 else cells)
            return _build_amount_frame(amounts, is_unreadable=amounts.is_null() & cells.is_not_null())

        amounts = self._cast_plain_numbers(_select_text_cells(cells), locations)
        if cells.dtype == pl.Struct:
            amounts = amounts.fill_null(cast_to_units(cells.struct.field("number")))
        text = cast_to_text(cells)
        is_unparsed = amounts.is_null() & text.is_not_null()
        if not is_unparsed.any():
            return _build_amount_frame(amounts, is_unreadable=is_unparsed)

        encoded, candidates = self._cache.parse_column(pl.select(pl.when(is_unparsed).then(text)).to_series())
        self.decimal_format.update_formats([CandidateColumn(locations, encoded, candidates)])
        parsed_amounts = self.decimal_format.select_values(
            locations.file_indices, lambda format_name: encoded.expand(candidates[format_name])
        )
        return _build_amount_frame(
            amounts.fill_null(parsed_amounts),
            is_unreadable=parsed_amounts.is_null() & encoded.expand(candidates["text"].fill_null("") != ""),
            currencies=encoded.expand(candidates["currency"]) if candidates["currency"].count() else None,
        )

    def _cast_plain_numbers(self, text: pl.Series, locations: RowLocations) -> pl.Series:
        """Return the amounts that a fast cast can parse, in ten-thousandths, and null for the others.

        Those are integers, and any plain number in a file with a decimal point. If a file has no format yet, first
        update `decimal_format` from the first rows of each file, which can raise AmbiguousFormatError.
        """
        file_indices = locations.file_indices
        if self.decimal_format.has_format(file_indices, None).any():
            is_sampled = (file_indices != file_indices.shift(_FORMAT_SAMPLE_ROW_COUNT)).fill_null(True)
            sample = DictionaryColumn.encode(text.filter(is_sampled))
            candidates = _clear_ambiguous_amounts(parse_amounts(sample.values))
            self.decimal_format.update_formats([CandidateColumn(locations.filter_rows(is_sampled), sample, candidates)])
        has_decimal_point = self.decimal_format.has_format(file_indices, DECIMAL_POINT)
        if has_decimal_point.all():
            return cast_to_units(text)
        integers = cast_to_units(text.cast(pl.Int64, strict=False))
        return cast_to_units(text).zip_with(has_decimal_point, integers) if has_decimal_point.any() else integers

    def _parse_full_table(self) -> Iterator[CandidateColumn]:
        """Read the amount columns again, and yield the text cells of each batch parsed under both separators."""
        for column in self._reread_columns():
            encoded, candidates = self._cache.parse_column(_select_text_cells(column.cells))
            yield CandidateColumn(column.locations, encoded, candidates)


def _select_text_cells(cells: pl.Series) -> pl.Series:
    """Return `cells` as text, with null for the numeric cells of a mixed column, which have no decimal separator."""
    if cells.dtype != pl.Struct:
        return cast_to_text(cells)
    return cells.struct.unnest().select(pl.when(pl.col("number").is_null()).then("text")).to_series()


def _clear_ambiguous_amounts(candidates: pl.DataFrame) -> pl.DataFrame:
    """Return `candidates` with null for the amounts that both formats parse, so that other rows decide the format."""
    return candidates.with_columns(
        pl.when(pl.col(DECIMAL_POINT).is_null() | pl.col(DECIMAL_COMMA).is_null()).then(
            pl.col(DECIMAL_POINT, DECIMAL_COMMA)
        )
    )


def _build_amount_frame(
    amounts: pl.Series, is_unreadable: pl.Series, currencies: pl.Series | None = None
) -> pl.DataFrame:
    """Return a frame of `amount`, `is_unreadable` and `currency`, which is all null without `currencies`."""
    return pl.DataFrame({"amount": amounts, "is_unreadable": is_unreadable}).with_columns(currency=currencies)
