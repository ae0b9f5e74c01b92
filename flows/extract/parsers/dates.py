"""Parsing of dates and timestamps, with detection of an ambiguous order of day and month.

`parse_date` parses one text both day-first and month-first. `DateParser` applies it to columns, infers the order of
each file, and handles times of day, UTC offsets and `source.date_format`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import polars as pl

from hotel_rfm.config.errors import mark_private
from hotel_rfm.config.questions import Answer
from hotel_rfm.flows.extract.cells import cast_to_text, strip_text
from hotel_rfm.flows.extract.parsers.cldr import CalendarVocabulary, iter_calendar_vocabularies
from hotel_rfm.flows.extract.parsers.format_inference import (
    AmbiguousFormatError,
    CandidateColumn,
    CellExample,
    FormatInference,
)
from hotel_rfm.flows.extract.parsers.parse_cache import ParseCache
from hotel_rfm.flows.extract.parsers.row_locations import LocatedColumn
from hotel_rfm.flows.extract.parsers.vocabulary import normalize_word
from hotel_rfm.transforms.dictionary_encoding import DictionaryColumn

# A year outside this range is a placeholder or a typing error.
MIN_YEAR = 1901
MAX_YEAR = 2199

# The names of the two date orders. They appear in error messages and are stored in the manifest.
DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"
DATE_FORMATS = {DAY_FIRST: "%d/%m/%Y", MONTH_FIRST: "%m/%d/%Y"}  # the `source.date_format` that selects each order

_ANSWER_BY_ORDER: dict[str, Answer] = {order: {"date_format": pattern} for order, pattern in DATE_FORMATS.items()}
_EXCEL_EPOCH = date(1899, 12, 30)
_TWO_DIGIT_YEAR_PIVOT = 69  # as for %y in strptime, 68 is 2068 and 69 is 1969
_MAX_DATE_CHARACTERS = 49
_MAX_DATE_WORD_COUNT = 5
_MIN_MONTH_PREFIX_CHARACTERS = 3
_MIN_WEEKDAY_PREFIX_CHARACTERS = 2
_MAX_SECONDS_OF_DAY = 86399.999999  # 24:00 stays on its own date
_FILLER_WORDS = {"st", "nd", "rd", "th", "er", "o", "of", "le", "den", "del"}  # ordinal suffixes and particles

_SERIAL_NUMBER_PATTERN = re.compile(r"([2-6]\d{4})(?:[.,]\d+)?")  # days since the epoch; 1954 to 2091 in Excel
_COMPACT_PATTERN = re.compile(r"(\d{4})(\d\d)(\d\d)(?:\.0|T?\d{6})?")
_YEAR_FIRST_PATTERN = re.compile(r"(\d{4}|\d\d(?= ?[年년])) ?[-/.年년 ] ?(\d\d?) ?[-/.月월 ] ?(\d\d?) ?[日号일.]?")
_YEAR_LAST_PATTERN = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)\.?")
_EMBEDDED_DATE_PATTERN = re.compile(r"(\D*)(\d+\D{1,2}\d+\D{1,2}\d+[日号일]?)(\D*)")  # "Tue, 2025-03-04"
_WORD_PATTERN = re.compile(r"[^\s\d.,/()'’-]+")
_SHORT_DATE_PATTERN = r"^(\d\d)[-/.](\d\d?)[-/.](\d\d)$"  # "25/03/14", whose year can be first or last

# Everything after the date, in a cell that has a time of day.
_TIME_SUFFIX_PATTERN = r"(?:T|,?\s+(?:at |um |à )?)(?:[上下]午\s*)?\d\d?:\d\d.*$"
_TIME_PATTERN = (
    r"(?i)(?<chinese_meridiem>[上下]午)?\s*(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))?"
    r"\s*(?:(?<meridiem>[ap])\.?\s?m\.?|uhr|h)?"
    r"\s*(?<utc>z|utc|gmt)?(?:(?<sign>[+-])(?<offset_hours>\d\d?):?(?<offset_minutes>\d\d)?)?$"
)
# These rewrite the times that have no colon into the form of _TIME_PATTERN.
_TIME_REPLACEMENTS = {
    r"(\s\d\d?)[h时](\d\d)分?$": "$1:$2",  # "14h30"
    r"(\s\d\d)\.(\d\d)\.(\d\d(?:\.\d+)? [AP]M)$": "$1:$2:$3",  # Oracle's "02.00.00.000000 PM"
    r"(\d,?\s\d\d?) ?([AaPp][Mm])$": "$1:00 $2",  # "3 PM"
}


# Single values


class DateCandidates(NamedTuple):
    """The date that a text denotes in each order, or None. They differ only for a numeric date with its year last."""

    day_first: date | None
    month_first: date | None


_NO_DATE = DateCandidates(None, None)


@lru_cache(maxsize=100_000)
def parse_date(text: str, epoch: date = _EXCEL_EPOCH) -> DateCandidates:
    """Parse a date that has no time suffix: numeric, with a month name, or a serial number of days since `epoch`.

    Return its day-first and month-first dates, each None if invalid or outside MIN_YEAR to MAX_YEAR. A serial number is
    from 20000 to 69999. Weekdays in any supported language and fillers such as "th" are ignored. Any other extra word
    makes the text invalid.
    """
    text = unicodedata.normalize("NFKC", text).strip().lstrip("'")
    if match := _SERIAL_NUMBER_PATTERN.fullmatch(text):
        return _to_candidates(epoch + timedelta(int(match[1])))
    if any(candidates := _parse_numeric_date(text)):
        return candidates
    if len(text) > _MAX_DATE_CHARACTERS:
        return _NO_DATE
    if (match := _EMBEDDED_DATE_PATTERN.fullmatch(text)) and any(candidates := _parse_numeric_date(match[2])):
        words = _split_words(f"{match[1]} {match[3]}")
        is_valid = words and any(_are_words_ignorable(words, vocabulary) for vocabulary in iter_calendar_vocabularies())
        return candidates if is_valid else _NO_DATE
    return _to_candidates(_parse_date_with_month_name(text))


def parse_date_cell(cell: str) -> DateCandidates:
    """Return the day-first and month-first dates of `cell`, each None if invalid, to detect a date column.

    Unlike `parse_date`, this accepts a time suffix, and rejects a serial number, which could be any other number.
    """
    date_text = re.sub(_TIME_SUFFIX_PATTERN, "", cell)
    return _NO_DATE if re.fullmatch(r"\d{1,7}([.,]\d+)?", date_text) else parse_date(date_text)


def parse_month_name(word: str) -> int | None:
    """Return the month (1 to 12) that `word` names or abbreviates, or None if it is unknown or ambiguous.

    Any prefix of three or more letters is an abbreviation. The first locale group with exactly one match decides.
    """
    months = (_find_month(normalize_word(word), vocabulary) for vocabulary in iter_calendar_vocabularies())
    return next(filter(None, months), None)


def _to_candidates(unambiguous_date: date | None) -> DateCandidates:
    """Return candidates that have `unambiguous_date` under both date orders."""
    return DateCandidates(unambiguous_date, unambiguous_date)


def _parse_numeric_date(text: str) -> DateCandidates:
    """Parse a date such as 04/03/2025, 2025-03-04 or 20250304 in both orders, with None where it is invalid.

    The order matters only if the year is last.
    """
    if match := _YEAR_LAST_PATTERN.fullmatch(text):
        first, second, year = match.groups()
        return DateCandidates(_build_date(year, month=second, day=first), _build_date(year, month=first, day=second))
    match = _YEAR_FIRST_PATTERN.fullmatch(text) or _COMPACT_PATTERN.fullmatch(text)
    return _to_candidates(_build_date(*match.groups()) if match else None)


def _parse_date_with_month_name(text: str) -> date | None:
    """Return the date of a text with a day, a month name and a year, such as `Tue 4th March 2025`, or else None.

    The day precedes the year, unless the first number has four digits. Any other word must be a weekday or a filler.
    """
    numbers, words = re.findall(r"\d+", text), _split_words(text)
    if len(numbers) != 2 or not 1 <= len(words) <= _MAX_DATE_WORD_COUNT:
        return None
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    if not _build_date(year, "1", day) or len(year) not in (2, 4):  # checked first, because locales are slow to load
        return None
    for vocabulary in iter_calendar_vocabularies():
        for word in reversed(words):  # the Spanish "mar 4 mar 2025" starts with its weekday
            other_words = list(words)
            other_words.remove(word)
            if (month := _find_month(word, vocabulary)) and _are_words_ignorable(other_words, vocabulary):
                return _build_date(year, str(month), day)
    return None


def _find_month(word: str, vocabulary: CalendarVocabulary) -> int | None:
    """Return the month that the normalized `word` names or abbreviates, or None if there is not exactly one."""
    months = vocabulary.months_by_name.get(word, set())
    if not months and len(word) >= _MIN_MONTH_PREFIX_CHARACTERS:
        months = {*numbers for name, numbers in vocabulary.months_by_name.items() if name.startswith(word)}
    return min(months) if len(months) == 1 else None


def _split_words(text: str) -> list[str]:
    """Return the normalized words of `text`, without its digits and date separators."""
    return [normalize_word(word) for word in _WORD_PATTERN.findall(text)]


def _are_words_ignorable(words: list[str], vocabulary: CalendarVocabulary) -> bool:
    """Return whether each word is a weekday or a filler such as "th" or "de", and so does not affect the date."""

    def is_weekday(word: str) -> bool:
        """Return whether the normalized `word` is a weekday, or a prefix of one with at least two characters."""
        return word in vocabulary.weekdays or (
            len(word) >= _MIN_WEEKDAY_PREFIX_CHARACTERS and any(name.startswith(word) for name in vocabulary.weekdays)
        )

    return all(word in _FILLER_WORDS or word in vocabulary.filler_words or is_weekday(word) for word in words)


def _build_date(year: str, month: str, day: str) -> date | None:
    """Return the date with these digits, or None if it does not exist or is outside MIN_YEAR to MAX_YEAR.

    A two-digit `year` is 2000 to 2068 for 00 to 68, and 1969 to 1999 for 69 to 99.
    """
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if full_year < _TWO_DIGIT_YEAR_PIVOT else 1900
    try:
        return date(full_year, int(month), int(day)) if MIN_YEAR <= full_year <= MAX_YEAR else None
    except ValueError, OverflowError:
        return None


# Columns
#
# A "local time frame" has `local_time`, the date and time as the source writes them, and may have `utc_offset`, which
# is null where the source gives none.


@dataclass(frozen=True)
class DateColumn(LocatedColumn):
    """A column to parse as dates or, if `is_timestamp` is set, as UTC timestamps."""

    is_timestamp: bool = False


class DateParser:
    """Parses the date columns of one table, and infers each file's order of day and month in `date_order`.

    Args:
        date_format: A strptime format that is tried before the built-in ones, and that may fix the order.
        timezone: The time zone in which a time with a UTC offset takes its date. If None, such a time keeps the date
            that it is written with. A timestamp with no offset is a local time in this zone, or in UTC if None.
        file_count: The number of files in the table.
        reread_columns: Reads the date columns again from the start, if the rows so far do not show the order.
        epoch: The date of serial number 0, if it is not Excel's default.
    """

    def __init__(
        self,
        date_format: str | None,
        timezone: str | None,
        file_count: int,
        reread_columns: Callable[[], Iterable[LocatedColumn]],
        epoch: date | None = None,
    ) -> None:
        self._date_format, self._timezone, self._reread_columns = date_format, timezone, reread_columns
        self._parse_date = partial(parse_date, epoch=epoch) if epoch else parse_date
        self._starts_with_short_year = bool(date_format and re.match(r"[^%]*%y", date_format))
        self._time_cache = ParseCache(_parse_times)
        configured_order = _get_date_order(date_format)
        self.date_order = FormatInference(_ANSWER_BY_ORDER, configured_order, file_count, self._parse_full_table)

    def parse_columns(self, columns: Sequence[DateColumn]) -> list[pl.Series]:
        """Return a Date or UTC Datetime series for each of one batch's `columns`, with null where a cell is invalid.

        The columns share one date order per file. Raise AmbiguousFormatError if a required row depends on an order
        that cannot be inferred, or if Excel has swapped the days and months of some cells.
        """
        candidate_columns = {
            index: self._parse_both_orders(column)
            for index, column in enumerate(columns)
            if not column.cells.dtype.is_temporal()
        }
        if any(map(_has_order_dependent_dates, candidate_columns.values())):
            if any(column.cells.dtype == pl.Struct for column in columns):
                _reject_partly_converted_dates(candidate_columns.values())
            self._reject_ambiguous_years(candidate_columns.values())
            self.date_order.update_formats(candidate_columns.values())
        return [
            self._select_dates(candidate_columns[index], column.is_timestamp)
            if index in candidate_columns
            else self._convert_local_times(_split_temporal_column(column.cells), column.is_timestamp)
            for index, column in enumerate(columns)
        ]

    def _parse_both_orders(self, column: LocatedColumn) -> CandidateColumn:
        """Return `column` dictionary-encoded, with the day-first and month-first date of each entry."""
        encoded = DictionaryColumn.encode_if_repetitive(cast_to_text(column.cells))
        return CandidateColumn(column.locations, encoded, self._parse_candidates(encoded.values))

    def _parse_full_table(self) -> Iterator[CandidateColumn]:
        """Read the date columns again, and yield each column of each batch parsed in both date orders."""
        return map(self._parse_both_orders, self._reread_columns())

    def _parse_candidates(self, values: pl.Series) -> pl.DataFrame:
        """Return each value's date under DAY_FIRST and MONTH_FIRST, the date's `text`, and the `time_text` after it."""
        text = strip_text(values)
        if not (self._date_format or text.str.contains(":", literal=True).all()):
            for pattern, replacement in _TIME_REPLACEMENTS.items():
                text = text.str.replace(pattern, replacement)
        date_text = text.str.replace(_TIME_SUFFIX_PATTERN, "")
        encoded = DictionaryColumn.encode(
            date_text.str.replace(_SHORT_DATE_PATTERN, "20$0") if self._starts_with_short_year else date_text
        )
        dates = pl.DataFrame(
            [self._parse_date(value or "") for value in encoded.values],
            {DAY_FIRST: pl.Date, MONTH_FIRST: pl.Date},
            orient="row",
        )
        candidates = dates[encoded.codes].with_columns(text=date_text, time_text=text.str.strip_prefix(date_text))
        return self._apply_date_format(candidates, text, self._date_format) if self._date_format else candidates

    def _apply_date_format(self, candidates: pl.DataFrame, text: pl.Series, date_format: str) -> pl.DataFrame:
        """Return `candidates` with new dates wherever `date_format` parses `text` to a year in the valid range.

        A day-first or month-first format replaces only that order's dates. With %z and a configured time zone, the date
        is taken in that zone and `time_text` is cleared.
        """
        has_offset = "%z" in date_format
        if has_offset and self._timezone is not None:
            parsed = _parse_with_format(text, date_format, exact=True).dt.convert_time_zone(self._timezone)
        else:
            parsed = _parse_with_format(text, date_format.replace("%z", ""), exact=not has_offset)
        is_parsed = parsed.dt.year().is_between(MIN_YEAR, MAX_YEAR)
        is_offset_applied = is_parsed & (has_offset and self._timezone is not None)
        # A format that is neither day-first nor month-first, such as %y/%m/%d, applies under both orders.
        configured_order = self.date_order.configured_format
        orders = [configured_order] if configured_order else self.date_order.formats
        return candidates.with_columns(
            *(pl.when(is_parsed).then(parsed.dt.date()).otherwise(order).alias(order) for order in orders),
            time_text=pl.when(is_offset_applied).then(pl.lit("")).otherwise("time_text"),
        )

    def _select_dates(self, column: CandidateColumn, is_timestamp: bool) -> pl.Series:
        """Return each row's date or timestamp under the date order of its file."""

        def parse_as(order: str) -> pl.Series:
            """Return each row's date or timestamp under the date order `order`."""
            local_times = self._combine_dates_and_times(column.candidates[order], column.candidates["time_text"])
            return column.encoded.expand(self._convert_local_times(local_times, is_timestamp))

        return self.date_order.select_values(column.locations.file_indices, parse_as)

    def _combine_dates_and_times(self, dates: pl.Series, time_text: pl.Series) -> pl.DataFrame:
        """Return a frame of `local_time` and, if any `time_text` is non-empty, `utc_offset`.

        An empty `time_text` means midnight, and an invalid one makes `local_time` null.
        """
        midnights = dates.cast(pl.Datetime("us"))
        if not time_text.str.len_bytes().sum():
            return pl.DataFrame({"local_time": midnights})
        encoded, times = self._time_cache.parse_column(time_text)
        times = times[encoded.codes]
        return pl.DataFrame({"local_time": midnights + times["time_of_day"], "utc_offset": times["utc_offset"]})

    def _convert_local_times(self, local_times: pl.DataFrame, is_timestamp: bool) -> pl.Series:
        """Convert a local time frame to UTC timestamps if `is_timestamp` is set, and otherwise to dates."""
        if is_timestamp:
            return _convert_to_timestamps(local_times, self._timezone or "UTC")
        return _convert_to_dates(local_times, self._timezone)

    def _reject_ambiguous_years(self, columns: Iterable[CandidateColumn]) -> None:
        """Raise AmbiguousFormatError if a file's dates may start with a two-digit year, and no format is configured.

        The full table is read to confirm it, because one batch can be unrepresentative.
        """
        if self._date_format:
            return
        for file_index in sorted(_find_year_first_examples(columns)):
            if example := self._full_table_year_first_examples.get(file_index):
                answers = [Answer(date_format=pattern) for pattern in ("%y/%m/%d", "%d/%m/%y", "%m/%d/%y")]
                problem = f"{mark_private(example.text)} could start or end with its year"
                raise AmbiguousFormatError(example, problem, answers)

    @cached_property
    def _full_table_year_first_examples(self) -> dict[int, CellExample]:
        """An example cell, by file index, of each file whose dates may start with a two-digit year.

        The first access reads the table again.
        """
        return _find_year_first_examples(self._parse_full_table())


# Date order


def _get_date_order(date_format: str | None) -> str | None:
    """Return DAY_FIRST or MONTH_FIRST if the strptime format has its numeric fields in that order, or else None."""
    fields = "".join(re.findall(r"%-?([dmyY])", date_format or "")).lower()
    return {"dmy": DAY_FIRST, "mdy": MONTH_FIRST}.get(fields)


def _has_order_dependent_dates(column: CandidateColumn) -> bool:
    """Return whether any value has different day-first and month-first dates, or is valid in only one order."""
    return column.candidates[DAY_FIRST].ne_missing(column.candidates[MONTH_FIRST]).any()


def _find_year_first_examples(columns: Iterable[CandidateColumn]) -> dict[int, CellExample]:
    """Return an example, by file index, for each file whose dates such as 25/03/14 probably start with their year.

    Days vary more than years. So a file matches if, in its required rows, all such dates have a possible month and day
    in their second and third fields, and the third field has more distinct values than the first.
    """
    short_dates = [
        column.find_first_occurrences(column.locations.is_required & column.encoded.expand(is_short))
        for column in columns
        if (is_short := column.candidates["text"].str.contains(_SHORT_DATE_PATTERN)).any()
    ]
    if not short_dates:
        return {}
    year, month, day = (pl.col("text").str.extract(_SHORT_DATE_PATTERN, group).cast(pl.Int32) for group in (1, 2, 3))
    is_possible = (month.is_between(1, 12) & day.is_between(1, 31)).all()
    files = (
        pl.concat(dates["file", "line", "text"] for dates in short_dates)
        .group_by("file")
        .agg(pl.first("line", "text"), is_year_first=is_possible & (day.n_unique() > year.n_unique()))
    )
    return {
        file_index: CellExample(file_index, line_number, text)
        for file_index, line_number, text, is_year_first in files.iter_rows()
        if is_year_first
    }


def _reject_partly_converted_dates(columns: Iterable[CandidateColumn]) -> None:
    """Raise AmbiguousFormatError if a workbook's dates look as if Excel has swapped their days and months.

    When Excel opens a CSV file that has the other date order, it converts the dates whose day is at most 12, with day
    and month swapped, and leaves the others as text.
    """
    all_dates = pl.concat(column.find_first_occurrences() for column in columns)
    is_date_cell = pl.col("text").str.contains(r"^\d{4}-\d\d-\d\d$")
    for (file_index,), dates in all_dates.partition_by("file", as_dict=True).items():
        converted = dates.filter(is_date_cell)[DAY_FIRST]
        unconverted = dates.filter(~is_date_cell & pl.col("text").str.contains(r"\d"))
        may_be_swapped = (converted.dt.day() <= 12).all() and (converted.dt.day() != converted.dt.month()).any()
        fails_an_order = unconverted[DAY_FIRST].is_null() | unconverted[MONTH_FIRST].is_null()
        if may_be_swapped and unconverted.height and fails_an_order.all():
            example = CellExample(file_index, unconverted["line"][0], unconverted["text"][0])
            problem = (
                f"{mark_private(example.text)} is text, and every date cell has a day of at most 12, so Excel has "
                "probably swapped the days and months of the date cells. Use the original export from before Excel "
                "opened it or, if the date cells are correct, re-enter the text cells as dates"
            )
            raise AmbiguousFormatError(example, problem, [])


# Times of day and time zones


def _parse_with_format(text: pl.Series, date_format: str, exact: bool) -> pl.Series:
    """Return `text` parsed as Datetime with a strptime format, or null. Unless `exact`, a substring may match."""

    def parse_in_python(cell: str) -> datetime | None:
        """Return `cell` parsed by `strptime` as a naive datetime, or None if it does not match `date_format`."""
        with suppress(ValueError):
            return datetime.strptime(cell, date_format).replace(tzinfo=None)
        return None

    try:
        return text.str.to_datetime(date_format.replace(".%f", "%.f"), strict=False, exact=exact, time_unit="us")
    except pl.exceptions.PolarsError:  # polars rejects some formats that Python accepts, such as an hour alone
        return DictionaryColumn.encode(text).map_values(parse_in_python, pl.Datetime("us"))


def _parse_times(time_text: pl.Series) -> pl.DataFrame:
    """Return the Durations `time_of_day`, which is 0 for empty text and null for invalid text, and `utc_offset`.

    `utc_offset` is null if the text has none. A time from 24:00 to 24:59 is capped at 23:59:59.999999.
    """

    def get_number(group_name: str) -> pl.Expr:
        """Return the regex group `group_name` as Float64, with 0 where it did not match."""
        return pl.col(group_name).cast(pl.Float64).fill_null(0)

    def to_duration(seconds: pl.Expr) -> pl.Expr:
        """Convert `seconds` to a Duration, rounded to microseconds."""
        return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))

    meridiem = pl.coalesce(pl.col("meridiem").str.to_lowercase(), "chinese_meridiem")
    hour, minute, second = get_number("hour"), get_number("minute"), get_number("second")
    hour = pl.when(meridiem.is_null()).then(hour).otherwise(hour % 12 + 12 * meridiem.is_in(["p", "下午"]))
    is_valid = pl.lit(time_text.fill_null("") == "") | (pl.col("hour").is_not_null() & (hour <= 24) & (minute < 60))
    seconds_of_day = (hour * 3600 + minute * 60 + second).clip(0, _MAX_SECONDS_OF_DAY)
    has_offset = pl.col("utc").is_not_null() | pl.col("sign").is_not_null()
    offset_sign = pl.when(sign="-").then(-1).otherwise(1)
    offset_seconds = (get_number("offset_hours") * 3600 + get_number("offset_minutes") * 60) * offset_sign
    fields = time_text.str.extract_groups(_TIME_PATTERN).struct.unnest()
    return fields.select(
        time_of_day=pl.when(is_valid).then(to_duration(seconds_of_day)),
        utc_offset=pl.when(has_offset).then(to_duration(offset_seconds)),
    )


def _split_temporal_column(column: pl.Series) -> pl.DataFrame:
    """Return `local_time` and, for a Datetime with a time zone, `utc_offset`. A Time or Duration column gives nulls."""
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        local_times = column.dt.replace_time_zone(None)
        utc_times = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        utc_offsets = (local_times - utc_times).dt.cast_time_unit("us")
        return pl.DataFrame({"local_time": local_times, "utc_offset": utc_offsets})
    if column.dtype in (pl.Date, pl.Datetime):
        return pl.DataFrame({"local_time": column})
    return pl.DataFrame({"local_time": pl.repeat(None, len(column), dtype=pl.Date, eager=True)})


def _subtract_utc_offset(local_times: pl.DataFrame) -> pl.Expr:
    """Return an expression for the UTC time of each row of a local time frame, which is null without an offset."""
    utc_offset = pl.col("utc_offset") if "utc_offset" in local_times.columns else pl.lit(None, pl.Duration("us"))
    return (pl.col("local_time").cast(pl.Datetime("us")) - utc_offset).dt.replace_time_zone("UTC")


def _convert_to_timestamps(local_times: pl.DataFrame, timezone: str) -> pl.Series:
    """Return the UTC timestamps of a local time frame, taking a time with no offset to be in `timezone`.

    A time that a daylight saving transition repeats or skips takes the offset from before the transition.
    """

    def convert_to_utc(time: pl.Expr) -> pl.Expr:
        """Convert a naive `time` in `timezone` to UTC. A repeated time is the earlier one; a skipped time is null."""
        return time.dt.replace_time_zone(timezone, ambiguous="earliest", non_existent="null").dt.convert_time_zone(
            "UTC"
        )

    local_time, hour = pl.col("local_time").cast(pl.Datetime("us")), pl.duration(hours=1)
    timestamp = pl.coalesce(
        _subtract_utc_offset(local_times), convert_to_utc(local_time), convert_to_utc(local_time - hour) + hour
    )
    return local_times.select(timestamp).to_series()


def _convert_to_dates(local_times: pl.DataFrame, timezone: str | None) -> pl.Series:
    """Return the dates of a local time frame, with null outside MIN_YEAR to MAX_YEAR.

    If `timezone` is given, a time with an offset takes its date in that zone.
    """
    local_date = pl.col("local_time").cast(pl.Date)
    if "utc_offset" in local_times.columns and timezone:
        local_date = pl.coalesce(_subtract_utc_offset(local_times).dt.convert_time_zone(timezone).dt.date(), local_date)
    is_in_range = local_date.is_between(pl.date(MIN_YEAR, 1, 1), pl.date(MAX_YEAR, 12, 31))
    return local_times.select(pl.when(is_in_range).then(local_date)).to_series()
