"""The export formats of known booking systems, one for each file in systems/. docs/exports.md lists their sources."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import yaml

from hotel_rfm.config.roles import BookingStatus, Role
from hotel_rfm.flows.extract.parsers.vocabulary import normalize_word


@dataclass(frozen=True)
class KnownSystem:
    """The export format of one booking system. The attributes are the keys of its YAML file.

    Attributes:
        name: The name that a run reports.
        required_groups: Keys of `header_groups`. A table has this format if it has a header from each of the groups.
        columns: The headers of each role, in order of preference. An empty list declares that the role is absent.
        marker_headers: Named groups of headers that have no role, but identify the format.
        guest_headers: The columns to suggest as `guest_id` if the export has no guest id.
        nightly_amount_headers: Columns with the price of one night, used if the export has no `amount` column.
        statuses: The system's own status words for each booking status.
        rows: The default of `source.rows` for this format.
        line_id_roles: The roles whose columns form `line_id`, together with the marker group `line`.
        date_format: The default of `source.date_format` for this format.
    """

    name: str
    required_groups: list[str]
    columns: dict[Role, list[str]]
    marker_headers: dict[str, list[str]] = field(default_factory=dict)
    guest_headers: list[str] = field(default_factory=list)
    nightly_amount_headers: list[str] = field(default_factory=list)
    statuses: dict[BookingStatus, list[str]] = field(default_factory=dict)
    rows: str | None = None
    line_id_roles: list[Role] = field(default_factory=list)
    date_format: str | None = None

    @property
    def header_groups(self) -> dict[str, list[str]]:
        """The header lists by group name: each role, each key of `marker_headers`, and `guest_headers`."""
        role_groups = {str(role): headers for role, headers in self.columns.items()}
        return role_groups | self.marker_headers | {"guest_headers": self.guest_headers}


@cache
def load_known_systems() -> list[KnownSystem]:
    """Return the systems that systems/*.yaml define, in file name order. The list is cached."""
    paths = sorted(Path(__file__).with_name("systems").glob("*.yaml"))
    return [KnownSystem(**yaml.load(path.read_bytes(), yaml.CBaseLoader)) for path in paths]


def detect_system(header: list[str]) -> KnownSystem | None:
    """Return the first known system that has each of its required groups in the header row `header`, or None."""
    normalized_headers = set(map(normalize_word, header))
    for system in load_known_systems():
        groups = (system.header_groups[name] for name in system.required_groups)
        if all(not normalized_headers.isdisjoint(map(normalize_word, group)) for group in groups):
            return system
    return None
