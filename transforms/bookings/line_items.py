"""Rules for `rows: line`, where a booking consists of several lines: its nights, rooms or folio entries.

The rules appear in the order in which they are applied:

1. `find_duplicate_lines` finds the lines that a later row or file supersedes.
2. `validate_line_guests` checks that the remaining lines of a booking have one guest.
3. `find_reversed_lines` finds the charges and refunds that cancel each other.
4. `aggregate_lines` sums what is left into one row per booking.

A *keyed* line has a `line_id`, and is versioned on its own. An *unkeyed* line has none, so all unkeyed lines of a
booking in one file are versioned together, as a *file version*. `versions` defines the working columns.

Each example shows the lines of one booking, with `file_order: name`. "#2 140" is a line with `line_id` 2 and amount
140, and a bare "30" is an unkeyed line.
"""

from collections.abc import Sequence

import polars as pl

from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.transforms.bookings.conflicts import (
    build_cancellation_scope_error,
    build_incomplete_line_id_error,
    build_missing_line_id_error,
    build_sign_conflict_error,
    format_row_pair,
)
from hotel_rfm.transforms.bookings.outcomes import CAN_COUNT
from hotel_rfm.transforms.bookings.schema import DIMENSION_PREFIX, IS_REFUND, RowOrigin, list_prefixed_columns
from hotel_rfm.transforms.bookings.versions import (
    BOOKING_KEY,
    add_booking_index,
    get_superseded_indices,
    hash_content,
    rank_row_versions,
    rank_versions,
)

_IS_KEYED = pl.col("line_id").is_not_null()
_FILE_VERSION_KEY = [*BOOKING_KEY, "file"]
_MAX_ADJACENT_GAP = pl.duration(days=1)  # between the date ranges of two file versions


def find_duplicate_lines(lines: pl.DataFrame, source: SourceSettings, origins: Sequence[RowOrigin]) -> pl.Series:
    """Return the `row_index` of the lines that are superseded, and so must not be summed.

    A line is superseded by a later cancellation of its entire booking; a keyed line also by a later line with the same
    `line_id`; and an unkeyed line also by a later file version.

        a.csv: #1 100, #2 140    b.csv: #2 120, #3 90    ->  "#2 140" is superseded, and the booking totals 310.

    `lines` has `row_index`, `file`, `line`, `updated_at`, `discriminator_hash`, `line_id`, `BOOKING_KEY` and
    `CONTENT_COLUMNS`. Raise AmbiguousInputError if it is unclear whether a line replaces another or adds to it.
    """
    if not lines["line_id"].count():
        return _find_superseded_unkeyed_lines(lines, lines.clear(), source, origins)

    cancellations = _select_booking_cancellations(lines, origins)
    lines = lines.join(cancellations, on="row_index", how="anti")
    cancelled_indices = _find_lines_before_cancellation(lines, cancellations, source, origins)
    lines = lines.filter(~pl.col("row_index").is_in(cancelled_indices.implode()))

    keyed_lines, unkeyed_lines = lines.filter(_IS_KEYED), lines.filter(~_IS_KEYED)
    ranked = rank_row_versions(keyed_lines, source, origins)
    _reject_sign_changes(ranked, origins)
    unkeyed_indices = _find_superseded_unkeyed_lines(unkeyed_lines, keyed_lines, source, origins)
    return pl.concat([cancelled_indices, get_superseded_indices(ranked), unkeyed_indices])


def _select_booking_cancellations(lines: pl.DataFrame, origins: Sequence[RowOrigin]) -> pl.DataFrame:
    """Return the rows of `lines` that cancel an entire booking, and not just one of its lines.

    A candidate is an unkeyed cancellation or no-show of a booking that has valid keyed lines, but no keyed line in the
    candidate's file. Its absolute amount gives its scope. After "#1 100, #2 100, 30", a cancellation of:

        0 or null      cancels the booking.
        200 or more    cancels the booking, since it covers the total of the keyed lines.
        30             cancels the unkeyed line with that amount, as a later file version of it.
        50             matches neither, and raises AmbiguousInputError.

    An amount that equals both an unkeyed line and the keyed total is ambiguous too.
    """
    keyed_lines = lines.filter(_IS_KEYED)
    candidates = lines.filter(~_IS_KEYED, pl.col("outcome").is_in(["cancelled", "no_show"])).join(
        keyed_lines, on=_FILE_VERSION_KEY, how="anti", nulls_equal=True
    )
    keyed_totals = (
        keyed_lines.filter(CAN_COUNT)
        .join(candidates, on=BOOKING_KEY, how="semi", nulls_equal=True)
        .group_by(*BOOKING_KEY, "line_id")
        .agg(pl.min("amount"))  # a line with several versions counts once, at its lowest amount
        .group_by(BOOKING_KEY)
        .agg(keyed_total=pl.sum("amount"))
    )
    unkeyed_charges = (
        lines.filter(~_IS_KEYED, CAN_COUNT, pl.col("amount") > 0)
        .select(*BOOKING_KEY, absolute_amount="amount", matches_unkeyed_line=True)
        .unique()
    )
    candidates = (
        candidates.join(keyed_totals, on=BOOKING_KEY, nulls_equal=True)
        .with_columns(absolute_amount=pl.col("amount").abs().fill_null(0))
        .join(unkeyed_charges, on=[*BOOKING_KEY, "absolute_amount"], how="left", nulls_equal=True)
    )

    amount, keyed_total = pl.col("absolute_amount"), pl.col("keyed_total")
    matches_unkeyed_line = pl.col("matches_unkeyed_line").is_not_null()
    cancels_booking = (amount == 0) | ((amount >= keyed_total) & ~matches_unkeyed_line)
    cancels_line = matches_unkeyed_line & (amount != keyed_total)
    if (ambiguous := candidates.filter(~cancels_booking, ~cancels_line)).height:
        raise build_cancellation_scope_error(ambiguous.sort("file", "line").row(0, named=True), origins)
    return candidates.filter(cancels_booking).select(lines.columns)


def _find_lines_before_cancellation(
    lines: pl.DataFrame, cancellations: pl.DataFrame, source: SourceSettings, origins: Sequence[RowOrigin]
) -> pl.Series:
    """Return the `row_index` of the `lines` that are older than one of their booking's `cancellations`.

    a.csv: #1 100, #2 100    b.csv: 0 cancelled    c.csv: #2 90    ->  only "#2 90" remains.
    """
    # Rank each line against its booking's cancellations, as if they were versions of it: give the line its `row_index`
    # as a unique `line_id`, and copy every cancellation under that `line_id`.
    affected_lines = lines.join(cancellations, on=BOOKING_KEY, how="semi", nulls_equal=True).with_columns(
        line_id=pl.col("row_index").cast(pl.UInt64)
    )
    cancellation_copies = cancellations.drop("line_id").join(
        affected_lines.select(*BOOKING_KEY, "line_id"), on=BOOKING_KEY, nulls_equal=True
    )
    ranked = rank_row_versions(pl.concat([affected_lines, cancellation_copies], how="diagonal"), source, origins)
    is_original_line = pl.col("row_index") == pl.col("line_id")
    return get_superseded_indices(ranked.filter(is_original_line))


def _reject_sign_changes(ranked: pl.DataFrame, origins: Sequence[RowOrigin]) -> None:
    """Raise AmbiguousInputError if the valid versions of a keyed line include both a charge and a refund.

    After "#2 140", a later "#2 -40" may be a correction (the line is -40) or a partial refund (the line is 100).
    """
    versions = ranked.filter(CAN_COUNT, pl.col("amount") != 0)
    is_refund = versions["amount"] < 0
    is_same_line = versions["booking_index"] == versions["booking_index"].shift()
    is_sign_change = is_same_line & (is_refund != is_refund.shift())
    if is_sign_change.any():
        earlier, later = versions.slice(is_sign_change.arg_true()[0] - 1, 2).iter_rows(named=True)
        raise build_sign_conflict_error(earlier, later, origins)


def _find_superseded_unkeyed_lines(
    unkeyed_lines: pl.DataFrame, keyed_lines: pl.DataFrame, source: SourceSettings, origins: Sequence[RowOrigin]
) -> pl.Series:
    """Return the `row_index` of the unkeyed lines that are not in their booking's latest file version.

        a.csv: 100, 140    b.csv: 100, 120    ->  both lines of a.csv are superseded, and the booking totals 220.

    With `overlap: keep`, file versions add up instead, and the result is empty. Raise AmbiguousInputError if the rule
    in effect appears to lose lines or to count them twice.
    """
    file_versions = _aggregate_file_versions(unkeyed_lines)
    # Any explicit `source.columns.line_id`, even null, states that the user has decided how lines are identified.
    is_line_id_configured = "line_id" in source.columns
    if source.overlap == "keep":
        if not is_line_id_configured:
            _reject_identical_file_versions(file_versions, origins)
        return unkeyed_lines["row_index"].clear()

    ranked = rank_versions(file_versions, source, origins)
    if not is_line_id_configured:
        _reject_disjoint_file_versions(ranked, origins)
    if keyed_lines.height:
        _reject_unconfirmed_replacements(ranked, keyed_lines, origins)
    superseded_versions = ranked.filter(~pl.col("is_latest"))
    return unkeyed_lines.join(superseded_versions, on=_FILE_VERSION_KEY, how="semi", nulls_equal=True)["row_index"]


def _aggregate_file_versions(unkeyed_lines: pl.DataFrame) -> pl.DataFrame:
    """Return one row per booking and file, with the columns that `rank_versions` requires and the total `amount`.

    `content_hash` is the sum of the lines' hashes, so their order is irrelevant. `can_count` is true if any line can
    count. `line_fingerprints` lists a hash of each line's `check_in` and `discriminator_hash`, which approximates a
    `line_id`.
    """
    return add_booking_index(
        unkeyed_lines.with_columns(content_hash=hash_content(pl.col("discriminator_hash")))
        .group_by(_FILE_VERSION_KEY)
        .agg(
            pl.sum("content_hash", "amount"),
            pl.min("line", "line_id", "check_in"),
            pl.max("updated_at", "check_out"),
            can_count=CAN_COUNT.any(),
            line_fingerprints=pl.struct("check_in", "discriminator_hash").hash(),
        )
    )


def _reject_identical_file_versions(file_versions: pl.DataFrame, origins: Sequence[RowOrigin]) -> None:
    """Raise AmbiguousInputError if two files have the same lines of a booking, which `overlap: keep` would double.

    File versions that cannot count are ignored.
    """
    is_repeated = pl.len().over("booking_index", "content_hash") > 1
    repeated_versions = file_versions.filter("can_count", is_repeated).sort("booking_index", "content_hash", "file")
    if repeated_versions.height:
        first, second = repeated_versions.head(2).iter_rows(named=True)
        raise build_missing_line_id_error(
            first, second, "has the same lines", "`overlap: keep` would count them twice", origins
        )


def _reject_disjoint_file_versions(ranked: pl.DataFrame, origins: Sequence[RowOrigin]) -> None:
    """Raise AmbiguousInputError if a superseded file version looks like other nights of the same stay.

    That is so if it shares no line fingerprint with the latest version, both can count, and their date ranges overlap
    or are adjacent. For example, a.csv has only the night of 1 December, and b.csv only that of 2 December.
    """
    latest = ranked[ranked["latest_index"]].select(
        pl.col("line_fingerprints", "check_in", "check_out", "can_count").name.prefix("latest_")
    )
    gap = pl.max_horizontal("check_in", "latest_check_in") - pl.min_horizontal("check_out", "latest_check_out")
    disjoint_versions = ranked.hstack(latest).filter(
        ~pl.col("is_latest") & pl.col("can_count") & pl.col("latest_can_count"),
        gap <= _MAX_ADJACENT_GAP,
        pl.col("line_fingerprints").list.set_intersection("latest_line_fingerprints").list.len() == 0,
    )
    if disjoint_versions.height:
        earlier = disjoint_versions.row(0, named=True)
        later = ranked.row(earlier["latest_index"], named=True)
        raise build_missing_line_id_error(
            earlier, later, "has different lines", "the later file's lines would replace the earlier ones", origins
        )


def _reject_unconfirmed_replacements(
    ranked: pl.DataFrame, keyed_lines: pl.DataFrame, origins: Sequence[RowOrigin]
) -> None:
    """Raise AmbiguousInputError if, in a booking with keyed lines, later unkeyed lines may add to the earlier ones.

    A file version that can count is replaced only on evidence. After a.csv with "#1 100, 30", a b.csv with:

        #1 100, 45      restates the booking, since it repeats a `line_id` of a.csv.
        30              resends the same unkeyed lines, and no keyed line.
        30 cancelled    voids the unkeyed lines, for their exact total.
        #2 100, 45      is ambiguous: 45 may correct 30, or be another charge.
    """

    def get_latest_value(column: str) -> pl.Expr:
        """Return for each row the `column` of its booking's latest file version."""
        return pl.col(column).gather("latest_index")

    line_ids_by_file = keyed_lines.group_by(_FILE_VERSION_KEY).agg(line_ids="line_id")
    versions = ranked.join(line_ids_by_file, on=_FILE_VERSION_KEY, how="left", nulls_equal=True, maintain_order="left")
    latest_line_ids = get_latest_value("line_ids")
    is_restated = pl.col("line_ids").list.set_intersection(latest_line_ids).list.len().fill_null(0) > 0
    is_resent = (pl.col("content_hash") == get_latest_value("content_hash")) & latest_line_ids.is_null()
    is_voided = ~get_latest_value("can_count") & (pl.col("amount") == get_latest_value("amount").abs())
    unconfirmed_versions = versions.filter(
        ~pl.col("is_latest") & pl.col("can_count") & ~(is_restated | is_resent | is_voided)
    ).join(keyed_lines, on=BOOKING_KEY, how="semi", nulls_equal=True, maintain_order="left")
    if unconfirmed_versions.height:
        earlier = unconfirmed_versions.row(0, named=True)
        raise build_incomplete_line_id_error(earlier, ranked.row(earlier["latest_index"], named=True), origins)


def validate_line_guests(lines: pl.DataFrame, origins: Sequence[RowOrigin]) -> None:
    """Raise InputError if the lines of a booking differ in `guest_id`. `lines` is output of `add_booking_index`."""
    mismatched_lines = lines.filter(lines["guest_id"] != lines["guest_id"].gather(lines["booking_index"]))
    if mismatched_lines.height:
        line = mismatched_lines.row(0, named=True)
        first_line = lines.row(line["booking_index"], named=True)
        raise InputError(
            f"The lines of booking {mark_private(line['booking_id'])} have different guest ids: "
            f"{format_row_pair(first_line, line, origins)}. Correct them, merge the two profiles with "
            "source.merge_guests, or map source.columns.property if each hotel numbers its own bookings."
        )


def find_reversed_lines(lines: pl.DataFrame) -> pl.Series:
    """Return the indices in `lines` of the charges and refunds that cancel each other.

    A charge and a refund of the same absolute amount pair up one to one, in file and line order. A pair is reversed if
    both have the same dates, or if pairing leaves the booking with no other amount. `lines` needs `booking_index`.

        80, 80, -80 on the same dates     ->  the first 80 and the -80 are reversed.
        80, 0, and -80 on a later date    ->  all three are reversed.
        80, 50, and -80 on a later date   ->  none is reversed, and the booking totals 50.
    """
    sign, absolute_amount = pl.col("amount").sign(), pl.col("amount").abs()

    def is_paired(*extra_keys: str) -> pl.Expr:
        """Return a mask of the lines that pair one to one with an opposite amount, by booking and `extra_keys`."""
        pair_count = pl.min_horizontal((sign > 0).sum(), (sign < 0).sum()).over(
            "booking_index", absolute_amount, *extra_keys
        )
        occurrence_index = pl.int_range(pl.len()).over("booking_index", "amount", *extra_keys)
        return (sign != 0) & (occurrence_index < pair_count)

    has_refund = pl.col("booking_index").is_in(pl.col("booking_index").filter(IS_REFUND).implode())
    candidates = (
        lines.with_row_index("row_index")
        .filter(has_refund)
        .sort("file", "line")
        .with_columns(is_paired_or_free=is_paired() | (sign == 0).fill_null(True))  # a null amount counts as 0
    )
    is_booking_reversed = pl.col("is_paired_or_free").all().over("booking_index")
    return candidates.filter(is_paired("check_in", "check_out") | is_booking_reversed)["row_index"]


def aggregate_lines(lines: pl.DataFrame) -> pl.DataFrame:
    """Return one booking per `booking_index`, with the sum of `amount` and the number of its lines in `rows`.

    The stay lasts from the earliest `check_in` to the latest `check_out`. The dates of refunds are used only if the
    booking has no other line. `amount` is null if it is null on every line. `booked_at` and the dimensions take their
    minimum.
    """
    date_columns, dimension_columns = ("check_in", "check_out"), list_prefixed_columns(DIMENSION_PREFIX, lines)
    bookings = (
        lines.with_columns(pl.when(~IS_REFUND).then(name).alias(f"non_refund_{name}") for name in date_columns)
        .group_by("booking_index")
        .agg(
            pl.last("guest_id", "booking_id", "property"),
            pl.min("booked_at", "check_in", "non_refund_check_in", *dimension_columns),
            pl.max("check_out", "non_refund_check_out"),
            pl.sum("amount"),
            amount_count=pl.count("amount"),
            rows=pl.len().cast(pl.Int32),
        )
    )
    return bookings.with_columns(
        *(pl.coalesce(f"non_refund_{name}", name).alias(name) for name in date_columns),
        amount=pl.when(pl.col("amount_count") > 0).then("amount"),
    )
