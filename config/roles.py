"""The roles that a source column can have, and the values that status and null cells can take."""

from typing import Literal

Role = Literal[
    "guest_id",
    "booking_id",
    "check_in",
    "check_out",
    "amount",
    "status",
    "property",
    "currency",
    "updated_at",
    "nights",
    "cancelled_at",
    "cancelled",
    "quantity",
    "line_id",
    "booked_at",
]
# The roles that can be mapped to more than one column.
MULTI_COLUMN_ROLES: tuple[Role, ...] = ("guest_id", "amount", "line_id", "cancelled")
# The roles that identify cancelled rows in a source without a `status` column.
CANCELLATION_ROLES = {"cancelled_at", "cancelled"}

# The default of `source.empty`: cell values that are parsed as null.
DEFAULT_NULL_VALUES = [
    "NULL", "null", "Null", "\\N", "N/A", "n/a", "NA", "<NA>", "nan", "NaN", "NaT", "None",
    "(blank)", "(empty)", "(null)", "undefined", "-", "--",
]  # fmt: skip

BookingStatus = Literal["valid", "cancelled", "no_show", "tentative", "not_a_stay"]
