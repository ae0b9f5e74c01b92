"""Stops a run in which guests' addresses or consent have changed en masse, as when a column was sorted by itself."""

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.steps.measure import MeasuredGuests
from hotel_rfm.flows.storage.run_directory import RunDirectory
from hotel_rfm.transforms.bookings.schema import CARRY_PREFIX
from hotel_rfm.transforms.quality.contact_changes import find_excessive_contact_changes

_SAMPLE_GUEST_COUNT = 50_000  # guests are stored in the order of a hash, so the first ones are a random sample


def validate_contact_details(guests: MeasuredGuests, previous_run: RunDirectory) -> None:
    """Raise InputError if `find_excessive_contact_changes` finds any among a sample of the guests of `previous_run`."""
    current = guests.frame.scan()
    current_columns = current.collect_schema()
    if "may_contact" not in current_columns:  # neither `source.carry` nor `source.consent` is set
        return
    columns = [
        name for name in previous_run.list_user_columns("guest_segments") if CARRY_PREFIX + name in current_columns
    ]
    previous = (
        previous_run.scan("guest_segments").head(_SAMPLE_GUEST_COUNT).rename({x: CARRY_PREFIX + x for x in columns})
    )
    if findings := find_excessive_contact_changes(previous, current, columns):
        raise InputError(
            f"Contact details have changed unusually since the run as of {previous_run.manifest.as_of}, among guests "
            f"with no new stay:{''.join(f'\n  {finding}' for finding in findings)}\nNothing was published. Check that "
            "no column was sorted apart from its rows or, if the change is correct, run again with --force."
        )
