"""The mapping from roles to the columns of one source table, and the builder that the mapping stages share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hotel_rfm.config.questions import Answer, Question
from hotel_rfm.config.roles import BookingStatus, Role
from hotel_rfm.config.settings import SourceSettings
from hotel_rfm.flows.extract.mapping.column_profiles import ColumnProfile
from hotel_rfm.transforms.bookings.schema import FILTER_PREFIX

type ColumnCandidate = ColumnProfile | list[ColumnProfile]  # a list is several columns that have one role together


@dataclass
class ColumnMapping:
    """The result of mapping one table. Every index is a zero-based column index into the table's header.

    Attributes:
        columns: The indices of each mapped role. Only `MULTI_COLUMN_ROLES` can have more than one.
        passthrough_columns: The columns that `carry`, `dimensions`, `consent`, `exclude` and `include` name, keyed by
            their prefixed name in the parsed rows.
        discriminator_indices: Unmapped columns, such as a room or a date, that distinguish the rows of one booking.
        amount_overflow_indices: The column after each amount, which receives digits if an unquoted comma splits it.
        watched_flag_indices: Flags that may cancel a row, but are not true on any valid sampled row. The row parser
            checks them in the rest of the table.
        identity_is_name: For each `guest_id` column, whether it contains names or e-mail addresses instead of ids.
        date_line_id_indices: The `line_id` columns that contain dates.
        system: The name of the known system whose export format matches the header.
        statuses: The status words of that system, keyed by normalized word.
        rows: The effective value of `source.rows`, or None if neither the settings nor the system give one.
        is_nightly: Whether the amount is the price of one night.
        date_format: The strptime pattern that the system or the values imply. `source.date_format` overrides it.
        questions: The unresolved ambiguities. The table can be parsed only if there are none.
    """

    columns: dict[Role, list[int]] = field(default_factory=dict)
    passthrough_columns: dict[str, int] = field(default_factory=dict)
    discriminator_indices: list[int] = field(default_factory=list)
    amount_overflow_indices: list[int] = field(default_factory=list)
    watched_flag_indices: list[int] = field(default_factory=list)
    identity_is_name: list[bool] = field(default_factory=list)
    date_line_id_indices: set[int] = field(default_factory=set)
    system: str | None = None
    statuses: dict[str, BookingStatus] = field(default_factory=dict)
    rows: str | None = None
    is_nightly: bool = False
    date_format: str | None = None
    questions: list[Question] = field(default_factory=list)

    def apply_to_source(self, source: SourceSettings) -> SourceSettings:
        """Return `source` with `rows` set to this mapping's value, if it has one."""
        return source.model_copy(update={"rows": self.rows}) if self.rows else source

    def get_mapped_indices(self) -> set[int]:
        """Return the indices of the columns that have a role."""
        return {*indices for indices in self.columns.values()}

    def get_required_indices(self) -> list[int]:
        """Return the sorted indices of the columns to read. Column 0 is always read, as it can label a total row."""
        return sorted(
            {
                0,
                *self.get_mapped_indices(),
                *self.amount_overflow_indices,
                *self.discriminator_indices,
                *self.watched_flag_indices,
                *self.passthrough_columns.values(),
            }
        )


@dataclass
class MappingBuilder:
    """A `ColumnMapping` under construction, with the inputs that the mapping stages read."""

    source: SourceSettings
    profiles: list[ColumnProfile]  # one for each column, in header order
    has_multiple_files: bool  # whether the source has more than one file or sheet
    mapping: ColumnMapping = field(default_factory=ColumnMapping)
    absent_roles: set[Role] = field(default_factory=set)  # roles that the known system's format does not have

    def get_profile(self, role: Role) -> ColumnProfile | None:
        """Return the profile of the first column that is mapped to `role`, or None if the role is unmapped."""
        return self.profiles[self.mapping.columns[role][0]] if role in self.mapping.columns else None

    def can_assign(self, role: Role) -> bool:
        """Return whether `role` is neither mapped, configured, declared absent nor the subject of a question."""
        questioned_roles = {question.role for question in self.mapping.questions}
        return role not in {*self.mapping.columns, *self.source.columns, *questioned_roles, *self.absent_roles}

    def list_unmapped_columns(self) -> list[ColumnProfile]:
        """Return the profiles of the columns that have a header but no role."""
        mapped_indices = self.mapping.get_mapped_indices()
        return [profile for profile in self.profiles if profile.column_index not in mapped_indices and profile.header]

    def list_unknown_columns(self) -> list[ColumnProfile]:
        """Return the columns with a header but no role, except passthrough columns. Empty for a known system."""
        if self.mapping.system:
            return []
        passthrough_indices = set(self.mapping.passthrough_columns.values())
        return [profile for profile in self.list_unmapped_columns() if profile.column_index not in passthrough_indices]

    def is_filter_column(self, profile: ColumnProfile) -> bool:
        """Return whether `source.exclude` or `source.include` filters on the column."""
        return any(
            name.startswith(FILTER_PREFIX) and column_index == profile.column_index
            for name, column_index in self.mapping.passthrough_columns.items()
        )

    def assign_role(self, role: Role, *profiles: ColumnProfile) -> None:
        """Map `role` to the columns of `profiles`, replacing any previous assignment."""
        self.mapping.columns[role] = [profile.column_index for profile in profiles]

    def add_role_question(
        self, role: Role, text: str, candidates: Sequence[ColumnCandidate], is_required: bool = False
    ) -> None:
        """Add a question that asks which column has `role`.

        Args:
            role: The role in question.
            text: The description of the ambiguity. A sentence that names the setting is appended.
            candidates: The columns to suggest as answers, the most likely first.
            is_required: If false, null (no such column) is suggested as the last answer.
        """
        headers = [
            [profile.header for profile in candidate] if isinstance(candidate, list) else candidate.header
            for candidate in candidates
        ]
        answers: list[Answer] = [{"columns": {role: header}} for header in headers]
        fix = f"Set source.columns.{role}"
        if not is_required:
            answers.append({"columns": {role: None}})
            fix += " to its header, or to null if there is no such column"
        self.mapping.questions.append(Question(f"{text} {fix}.", answers, role))
