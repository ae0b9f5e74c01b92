"""The column mapping pipeline: header matching, then inference from values. Remaining ambiguities become questions."""

from hotel_rfm.config.errors import InputError
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.flows.extract.mapping import header_matching
from hotel_rfm.flows.extract.mapping.column_mapping import ColumnMapping, MappingBuilder
from hotel_rfm.flows.extract.mapping.column_profiles import format_columns, profile_columns
from hotel_rfm.flows.extract.mapping.inference.amount_column import infer_amount_column
from hotel_rfm.flows.extract.mapping.inference.booking_id_column import infer_booking_id_column
from hotel_rfm.flows.extract.mapping.inference.date_columns import infer_date_columns
from hotel_rfm.flows.extract.mapping.inference.guest_columns import infer_guest_columns
from hotel_rfm.flows.extract.mapping.inference.status_columns import infer_status_columns
from hotel_rfm.flows.extract.mapping.known_systems import detect_system
from hotel_rfm.flows.extract.parsers.vocabulary import has_header_hint
from hotel_rfm.flows.extract.raw_table import RawTable

_MAX_DISCRIMINATOR_COLUMN_COUNT = 24  # each column uses memory, and more would add little information
# A table is rejected as a block report if its `Label:` cells exceed both of these limits.
_MAX_LABEL_CELL_COUNT = 3
_MAX_LABEL_CELL_FRACTION = 1 / 3


def map_columns(table: RawTable, source: SourceSettings, has_multiple_files: bool = False) -> ColumnMapping:
    """Map the columns of `table` to roles, using its header and sampled rows.

    The order of precedence is `source.columns`, a known system, the header vocabulary, and then the values.

    Args:
        table: The table to map.
        source: The source settings.
        has_multiple_files: Whether the source has other files or sheets, which could repeat this table's bookings.

    Returns:
        The mapping. Missing and ambiguous columns raise no error, but are listed in its `questions`.

    Raises:
        InputError: The table is a report with a block of lines for each booking.
    """
    _reject_block_report(table)
    builder = MappingBuilder(source, profile_columns(table, source.empty), has_multiple_files)
    system = detect_system(table.header)
    header_matching.map_configured_columns(builder)
    if system:
        header_matching.map_system_columns(builder, system)
    header_matching.map_vocabulary_columns(builder)

    infer_date_columns(builder)
    infer_amount_column(builder)
    _suggest_currency_column(builder)
    infer_guest_columns(builder, system)
    infer_status_columns(builder)
    infer_booking_id_column(builder)
    header_matching.map_role_filters(builder)

    _apply_row_settings(builder.mapping, source)
    _select_auxiliary_columns(builder, table)
    return builder.mapping


def _reject_block_report(table: RawTable) -> None:
    """Raise InputError if many rows start with a label such as `Guest:`, as those of a printed report do.

    The labels must exceed both `_MAX_LABEL_CELL_COUNT` and `_MAX_LABEL_CELL_FRACTION` of the non-blank first cells of
    the sample and the titles.
    """
    first_cells = [row[0].strip() for row in table.sample if row[0].strip()] + table.titles
    label_count = sum(cell.endswith((":", "：")) for cell in first_cells)
    if label_count > max(_MAX_LABEL_CELL_COUNT, _MAX_LABEL_CELL_FRACTION * len(first_cells)):
        raise InputError(
            f"{table.name} is not a table of bookings, but a report with a block of lines for each booking. "
            "Export a list with one row for each booking."
        )


def _suggest_currency_column(builder: MappingBuilder) -> None:
    """Add a question if `currency` can still be assigned and an unknown column contains only currencies."""
    if not builder.can_assign("currency"):
        return
    if candidates := [profile for profile in builder.list_unknown_columns() if profile.is_currency]:
        builder.add_role_question("currency", f"{format_columns(candidates)} may be the currency.", candidates)


def _apply_row_settings(mapping: ColumnMapping, source: SourceSettings) -> None:
    """Set `mapping.is_nightly` from `source.amount_per`, and `mapping.rows` from `source.rows`, where configured.

    A configured `source.columns.line_id` sets `rows` to `line`, whatever `source.rows` is.
    """
    if source.amount_per:
        mapping.is_nightly = source.amount_per == "night"
    if source.columns.get("line_id"):
        mapping.rows = "line"
    elif "rows" in source.model_fields_set:
        mapping.rows = source.rows


def _select_auxiliary_columns(builder: MappingBuilder, table: RawTable) -> None:
    """Set the mapping's `discriminator_indices`, `date_line_id_indices` and `amount_overflow_indices`.

    At most `_MAX_DISCRIMINATOR_COLUMN_COUNT` discriminators are selected, and only if there is a `booking_id`, no
    `line_id`, and `rows` is not `booking`. Only a comma-delimited table has overflow columns.
    """
    mapping = builder.mapping
    if "booking_id" in mapping.columns and mapping.rows != "booking" and "line_id" not in mapping.columns:
        # These columns could distinguish the nights, rooms or folio lines of one booking.
        mapping.discriminator_indices = [
            profile.column_index
            for profile in builder.list_unmapped_columns()
            if has_header_hint("booking_line", profile.header) or profile.is_date
        ][:_MAX_DISCRIMINATOR_COLUMN_COUNT]
    mapping.date_line_id_indices = {
        index for index in mapping.columns.get("line_id", []) if builder.profiles[index].is_date
    }
    if table.metadata.delimiter == ",":
        mapping.amount_overflow_indices = [
            index + 1 for index in mapping.columns.get("amount", []) if index + 1 < len(table.header)
        ]
