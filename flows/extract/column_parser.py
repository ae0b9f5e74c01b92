"""Parsing of a table's mapped columns, role by role, into the typed columns of ROW_SCHEMA."""

import operator
import zlib
from collections.abc import Iterable, Iterator
from functools import partial, reduce

import polars as pl

from hotel_rfm.config.errors import AmbiguousInputError
from hotel_rfm.config.roles import CANCELLATION_ROLES, Role
from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.extract.cells import cast_to_text, replace_null_values, strip_text
from hotel_rfm.flows.extract.mapping.column_mapping import ColumnMapping
from hotel_rfm.flows.extract.mapping.inference.status_columns import build_watched_flag_question
from hotel_rfm.flows.extract.parsers.amounts import AmountParser, cast_to_units
from hotel_rfm.flows.extract.parsers.currency_labels import normalize_currency, split_currency_suffix
from hotel_rfm.flows.extract.parsers.dates import DateColumn, DateParser
from hotel_rfm.flows.extract.parsers.ids import ParsedIds, parse_ids
from hotel_rfm.flows.extract.parsers.row_locations import LocatedColumn, RowLocations
from hotel_rfm.flows.extract.parsers.statuses import contains_date, parse_flags
from hotel_rfm.flows.extract.parsers.vocabulary import normalize_word
from hotel_rfm.flows.extract.raw_table import RawTable, iter_batches
from hotel_rfm.flows.extract.row_builder import RowBuilder
from hotel_rfm.transforms.bookings.currency import NO_CURRENCY, sum_amount_columns
from hotel_rfm.transforms.bookings.schema import CONSENT_PREFIX, FILTER_PREFIX, IDENTITY_PREFIX, UNREADABLE_TIMESTAMP
from hotel_rfm.transforms.dictionary_encoding import DictionaryColumn

DATE_ROLES: tuple[Role, ...] = ("check_in", "check_out", "updated_at", "booked_at")

_NIGHTS_PATTERN = r"^(\d{1,4})(?:[.,]0+)?(?:\s*\p{L}+)?$"  # "3", "3.0" or "3 nights"


class ColumnParser:
    """Parses the columns of one table. Each `add_` method reads a builder's cells and sets columns of its rows.

    A method does nothing for a role that `mapping` lacks. A cell that cannot be parsed becomes a row error. The date
    order and the decimal separator of each file are inferred once, and kept in `date_parser` and `amount_parser`.
    """

    def __init__(self, table: RawTable, mapping: ColumnMapping, settings: Settings, batch_bytes: int) -> None:
        source, file_count = settings.source, len(table.files)
        self._table, self._mapping, self._batch_bytes = table, mapping, batch_bytes
        self._null_values = source.empty
        self._has_rate_for_no_currency = NO_CURRENCY in map(normalize_currency, source.rates)
        self._date_roles = [role for role in DATE_ROLES if role in mapping.columns]
        evidence_indices = [mapping.columns[role][0] for role in self._date_roles if role != "booked_at"]
        self.date_parser = DateParser(
            source.date_format or mapping.date_format,
            settings.explicit_timezone,
            file_count,
            partial(self._reread_columns, [*evidence_indices, *mapping.date_line_id_indices]),
            table.epoch,
        )
        self.amount_parser = AmountParser(
            source.decimal, file_count, partial(self._reread_columns, mapping.columns["amount"])
        )

    def add_cancellations(self, builder: RowBuilder) -> None:
        """Set `is_cancelled` from the `cancelled` flags and, if there is no status column, from `cancelled_at`.

        A flag that is neither a yes, a no nor blank is a row error.
        """
        flag_columns = []
        for index in self._mapping.columns.get("cancelled", []):
            flags = parse_flags(self._clean_text(builder.get_cells(index)))
            builder.add_cell_errors(index, "invalid_cancellation_flag", flags.is_null())
            flag_columns.append(flags)
        if self._has_role("cancelled_at") and not self._has_role("status"):
            flag_columns.append(contains_date(self._get_role_cells(builder, "cancelled_at")))
        if flag_columns:
            builder.set_columns(is_cancelled=pl.any_horizontal(map(pl.lit, flag_columns)))

    def add_dates(self, builder: RowBuilder) -> None:
        """Set the columns of DATE_ROLES and `builder.line_id_dates`, with null where a cell is not a date.

        Raise AmbiguousFormatError if the date order of a file cannot be inferred.
        """
        role_columns = [self._build_date_column(builder, role) for role in self._date_roles]
        line_id_indices = list(self._mapping.date_line_id_indices)
        line_id_columns = [DateColumn(builder.get_cells(index), builder.locations) for index in line_id_indices]
        dates = self.date_parser.parse_columns([*role_columns, *line_id_columns])
        builder.set_columns(**dict(zip(self._date_roles, dates[: len(role_columns)], strict=True)))
        builder.line_id_dates = dict(zip(line_id_indices, dates[len(role_columns) :], strict=True))

    def add_ids(self, builder: RowBuilder) -> None:
        """Set the IDENTITY_PREFIX columns, `booking_id` and `property`. A row with no guest id stops being required.

        A guest id or booking id that a spreadsheet has corrupted is a row error, and such a booking id becomes null.
        """
        has_guest_id = pl.repeat(False, builder.rows.height, eager=True)
        for index in self._mapping.columns["guest_id"]:
            guest_ids, is_corrupted = self._clean_ids(builder.get_cells(index))
            builder.add_cell_errors(index, "corrupt_guest_id", is_corrupted)
            builder.set_columns(**{f"{IDENTITY_PREFIX}{index}": guest_ids})
            has_guest_id |= guest_ids.is_not_null()
        builder.is_required &= has_guest_id
        if self._has_role("booking_id"):
            booking_ids, is_corrupted = self._clean_ids(self._get_role_cells(builder, "booking_id"))
            if is_corrupted.any():
                booking_ids = booking_ids.scatter(is_corrupted.arg_true(), None)
            builder.set_columns(booking_id=booking_ids)
            builder.add_errors(corrupt_booking_id=is_corrupted)
        if self._has_role("property"):
            properties = DictionaryColumn.encode(cast_to_text(self._get_role_cells(builder, "property")))
            builder.set_columns(property=properties.expand(self._clean_ids(properties.values).ids))

    def add_nights(self, builder: RowBuilder) -> None:
        """Set `nights`, unless both `check_in` and `check_out` are mapped. An invalid cell is a row error."""
        if self._has_role("nights") and not (self._has_role("check_in") and self._has_role("check_out")):
            text = self._clean_text(self._get_role_cells(builder, "nights"))
            nights = text.str.extract(_NIGHTS_PATTERN).cast(pl.Int32)
            builder.set_columns(nights=nights)
            builder.add_errors(invalid_nights=nights.is_null() & text.is_not_null())

    def add_date_errors(self, builder: RowBuilder) -> None:
        """Record an error for each check-in or check-out that is not empty, but that `add_dates` left null.

        An unparsed `updated_at` that resembles a date becomes UNREADABLE_TIMESTAMP instead, because only a repeated
        booking needs it.
        """

        def has_null_dates(role: Role) -> bool:
            """Return whether `role` is mapped and its parsed column contains a null."""
            return self._has_role(role) and builder.rows[role].has_nulls()

        def mark_unparsed_dates(role: Role) -> pl.Series:
            """Return a mask of the rows whose cell for `role` is not empty, but whose parsed date is null."""
            return builder.rows[role].is_null() & self._clean_text(self._get_role_cells(builder, role)).is_not_null()

        if has_null_dates("check_in"):
            builder.add_errors(invalid_check_in=mark_unparsed_dates("check_in"))
        if has_null_dates("check_out"):
            builder.add_errors(invalid_check_out=mark_unparsed_dates("check_out"))
        if has_null_dates("updated_at"):
            is_invalid = mark_unparsed_dates("updated_at") & contains_date(self._get_role_cells(builder, "updated_at"))
            builder.set_columns(updated_at=pl.when(is_invalid).then(UNREADABLE_TIMESTAMP).otherwise("updated_at"))

    def add_amounts(self, builder: RowBuilder) -> None:
        """Set `amount`, the sum of the amount columns, and `amount_currency`, `quantity`, `currency` and `is_nightly`.

        Raise AmbiguousFormatError if the decimal separator of a file cannot be inferred. An invalid amount or quantity,
        or amounts of one row in different currencies, is a row error.
        """
        parts = [self._parse_amount_column(builder, index) for index in self._mapping.columns["amount"]]
        if len(parts) > 1:
            is_unlabelled_distinct = self._has_rate_for_no_currency and not self._has_role("currency")
            builder.rows = sum_amount_columns(builder.rows, parts, is_unlabelled_distinct)
        else:
            builder.set_columns(amount=parts[0]["amount"], amount_currency=parts[0]["currency"])
        if self._has_role("quantity"):
            text = self._clean_text(self._get_role_cells(builder, "quantity"))
            quantities = cast_to_units(text.str.replace(r"^(-?\d+),(\d\d?)$", "$1.$2"))  # "1,5" is 1.5
            builder.set_columns(quantity=quantities)
            builder.add_errors(invalid_quantity=quantities.is_null() & text.is_not_null())
        if self._has_role("currency"):
            labels = DictionaryColumn.encode(self._clean_text(self._get_role_cells(builder, "currency")))
            builder.set_columns(currency=labels.map_values(lambda label: normalize_currency(label) or None, pl.String))
        if self._mapping.is_nightly:
            builder.set_columns(is_nightly=pl.lit(True))

    def add_line_hashes(self, builder: RowBuilder) -> None:
        """Set `discriminator_hash` and `line_id`, which distinguish a booking's rows. Requires `add_amounts`."""
        if self._mapping.discriminator_indices:
            # Each hash is seeded by its column's header, not its index: another file may order the columns differently.
            hashes = [
                cast_to_text(builder.get_cells(index)).hash(
                    zlib.crc32(normalize_word(self._table.header[index]).encode())
                )
                for index in self._mapping.discriminator_indices
            ]
            builder.set_columns(discriminator_hash=reduce(operator.xor, hashes))
        if column_indices := self._mapping.columns.get("line_id"):
            columns = [self._parse_line_id_column(builder, index) for index in column_indices]
            keys = pl.DataFrame({str(key_index): column for key_index, column in enumerate(columns)})
            has_line_id = keys.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
            builder.set_columns(line_id=pl.when(has_line_id).then(keys.hash_rows()))

    def add_passthrough_columns(self, builder: RowBuilder) -> None:
        """Set a String column for each source column that the settings carry, group by, filter on or use as consent."""
        builder.set_columns(
            **{
                name: self._clean_passthrough_column(name, builder.get_cells(index))
                for name, index in self._mapping.passthrough_columns.items()
            }
        )

    def validate_watched_flags(self, builder: RowBuilder) -> None:
        """Raise AmbiguousInputError if an unmapped column that may be a cancellation flag is set in a required row.

        The mapper did not ask about such a column, because it is set in none of the sampled rows. If the source has no
        status or cancellation column, a value that is neither a yes nor a no also raises.
        """
        header = self._table.header
        has_status = any(role == "status" or role in CANCELLATION_ROLES for role in self._mapping.columns)
        for index in self._mapping.watched_flag_indices:
            flags = parse_flags(self._clean_text(builder.get_cells(index)))
            flagged_indices = (builder.is_required & flags.fill_null(not has_status)).arg_true()
            if flagged_indices.is_empty():
                continue
            file_index, line_number = builder.rows["file", "line"].row(flagged_indices[0])
            mapped_flag_headers = [header[flag_index] for flag_index in self._mapping.columns.get("cancelled", [])]
            question = build_watched_flag_question(header[index], bool(flags[flagged_indices[0]]), mapped_flag_headers)
            message = f"{self._table.files[file_index].name}, line {line_number}: {question.text}"
            raise AmbiguousInputError(message, question.answers)

    def _build_date_column(self, builder: RowBuilder, role: Role) -> DateColumn:
        """Return the cells of a date role, with the rows that count as evidence of the date order.

        These are all rows for `updated_at`, which is a timestamp, none for `booked_at`, and otherwise the required
        rows.
        """
        cells = self._get_role_cells(builder, role)
        if role == "updated_at":  # even in a cancelled row, it decides whether that row replaces a valid one
            return DateColumn(cells, RowLocations.from_frame(builder.rows, is_required=True), is_timestamp=True)
        if role == "booked_at":  # it does not change recency, frequency or monetary value
            return DateColumn(cells, RowLocations.from_frame(builder.rows, is_required=False))
        return DateColumn(cells, builder.locations)

    def _parse_amount_column(self, builder: RowBuilder, column_index: int) -> pl.DataFrame:
        """Return `amount` and `currency`, which defaults to the currency in the header, and record cell errors."""
        cells = builder.get_cells(column_index)
        amounts = self.amount_parser.parse_column(LocatedColumn(cells, builder.locations))
        if amounts["is_unreadable"].any():
            is_invalid = amounts["is_unreadable"] & self._clean_text(cells).is_not_null()
            builder.add_cell_errors(column_index, "invalid_amount", is_invalid)
        _, header_currency = split_currency_suffix(self._table.header[column_index])
        if header_currency:
            amounts = amounts.with_columns(amounts["currency"].cast(pl.String).fill_null(header_currency))
        return amounts["amount", "currency"]

    def _parse_line_id_column(self, builder: RowBuilder, column_index: int) -> pl.Series:
        """Return one column of the line id. Amounts and dates are compared by value, whatever their format.

        An amount column gives the row's total `amount`, a date column ISO text, and any other column parsed ids.
        """
        if column_index in self._mapping.columns["amount"]:
            return builder.rows["amount"]
        if column_index in builder.line_id_dates:
            return builder.line_id_dates[column_index].cast(pl.String)
        return parse_ids(builder.get_cells(column_index)).ids

    def _clean_passthrough_column(self, name: str, cells: pl.Series) -> pl.Series:
        """Return `cells` as stripped text, with null for blank cells, according to the prefix of `name`.

        A filter column is parsed as ids. The values of `source.empty` become null, except in a filter or consent
        column.
        """
        if name.startswith(FILTER_PREFIX):  # parsed as ids, so that room 9000.0 matches 9000
            encoded = DictionaryColumn.encode(cast_to_text(cells))
            return encoded.expand(parse_ids(encoded.values).ids)
        return strip_text(cells) if name.startswith(CONSENT_PREFIX) else self._clean_text(cells)

    def _clean_ids(self, cells: pl.Series) -> ParsedIds:
        """Parse `cells` as ids, with null for the values of `source.empty`."""
        ids, is_corrupted = parse_ids(cells)
        return ParsedIds(replace_null_values(ids, self._null_values), is_corrupted)

    def _clean_text(self, cells: pl.Series) -> pl.Series:
        """Return `cells` as stripped text, with null for blank cells and for the values of `source.empty`."""
        return replace_null_values(strip_text(cells), self._null_values)

    def _has_role(self, role: Role) -> bool:
        return role in self._mapping.columns

    def _get_role_cells(self, builder: RowBuilder, role: Role) -> pl.Series:
        """Return the raw cells of the first column that is mapped to `role`. Raise KeyError if there is none."""
        return builder.get_cells(self._mapping.columns[role][0])

    def _reread_columns(self, column_indices: Iterable[int]) -> Iterator[LocatedColumn]:
        """Read the table again from its start, and yield each given column of each batch with every row required.

        Within a batch, each distinct index of `column_indices` is yielded once, in ascending order.
        """
        unique_indices = sorted(set(column_indices))
        for batch in iter_batches(self._table.read_columns(unique_indices), self._batch_bytes):
            locations = RowLocations.from_frame(batch.cells, is_required=True)
            for index in unique_indices:
                yield LocatedColumn(batch.cells[str(index)], locations)
