"""Merging of the answers to questions about a source."""

import copy

import pytest

from hotel_rfm.config.questions import merge_answers


@pytest.mark.parametrize(
    ("base", "update", "expected"),
    [
        ({"sheet": "A", "decimal": "."}, {"decimal": ","}, {"sheet": "A", "decimal": ","}),
        (
            {"columns": {"guest_id": "Email", "cancelled": ["Void"]}},
            {"columns": {"cancelled": ["Refunded"], "status": None}},
            {"columns": {"guest_id": "Email", "cancelled": ["Refunded"], "status": None}},
        ),
        ({"rates": {"EUR": 1}}, {"rates": {"USD": 0.9}}, {"rates": {"EUR": 1, "USD": 0.9}}),
        (
            {"exclude": {"guest_id": ["0"], "Room": ["PM"]}},
            {"exclude": {"guest_id": ["-1"]}},
            {"exclude": {"guest_id": ["-1"], "Room": ["PM"]}},
        ),
        (
            {"statuses": {"valid": ["a", "b"], "no_show": ["n"]}},
            {"statuses": {"valid": ["b", "c"], "cancelled": ["x"]}},
            {"statuses": {"valid": ["a", "b", "c"], "no_show": ["n"], "cancelled": ["x"]}},
        ),
    ],
    ids=["scalars", "columns", "rates", "exclude", "statuses"],
)
def test_merge_answers_combines_settings_without_modifying_base(base, update, expected):
    original_base = copy.deepcopy(base)
    assert merge_answers(base, update) == expected
    assert base == original_base
