"""The source settings that apply to rows: statuses, identity, filters, guest merges and carried columns."""

import pytest

from support.hotel import HEADER

CONTACTS_EXPORT = """Last name,First name,Email,Room Cat,Consent,Departure,Total amount
Lee,Ann,ann@example.com,DBL,no,2025-12-01,1
 LEE ,ann, ANN@Example.com ,DBL,yes,2025-12-20,2
Lee,Bo  Min,bo@example.com,DBL,no,2025-12-10,4
lee,Bo Min,bo2@example.com,pm ,no,2025-12-12,8
,,,DBL,no,2025-12-12,16
"""


def test_unknown_and_empty_statuses_are_listed_with_row_counts(hotel):
    statuses = ["ok", "Held", "Held", "", "no"]
    rows = (f"{index},a,2025-12-01,2025-12-02,5,{status}\n" for index, status in enumerate(statuses))
    error_message = hotel.write_export(HEADER + "".join(rows)).run_expecting_error()
    assert "Held: 2 rows" in error_message
    assert "(empty): 1 row" in error_message
    hotel.configure(source={"statuses": {"tentative": "HELD", "valid": [""], "cancelled": ["no"]}}).run()
    assert hotel.read_ledger() == {"cancelled": 1, "tentative": 2, "counted": 2}


@pytest.mark.parametrize(
    ("guest_columns", "expected_monetary"),
    [
        ("email", {"ann@example.com": 3, "bo@example.com": 4, "bo2@example.com": 8}),
        (["Last name", "First name"], {"lee|ann": 3, "lee|bo min": 12}),
    ],
)
def test_name_identity_requires_configuration_and_ignores_case_and_spacing(hotel, guest_columns, expected_monetary):
    assert "source.columns.guest_id" in hotel.write_export(CONTACTS_EXPORT).run_expecting_error()
    hotel.configure(source={"columns": {"guest_id": guest_columns}})
    assert hotel.run().read_guests("monetary") == expected_monetary
    assert hotel.read_ledger()["no_guest_id"] == 1


def test_guest_id_is_case_sensitive(hotel):
    hotel.write_export("GUEST_NAME_ID,Departure,Total\naB,2025-12-01,1\nAb,2025-12-01,2\n")
    assert hotel.run().read_guests("monetary") == {"aB": 1, "Ab": 2}


def test_exclude_merge_and_carry_apply_together(hotel):
    (hotel.directory / "merges.csv").write_text("duplicate;keep\nBO@example.com;old\nold;ann@example.com\n")
    source = {"columns": {"guest_id": "Email"}, "merge_guests": "merges.csv", "carry": ["Consent", "first name"]}
    hotel.write_export(CONTACTS_EXPORT).configure(source=source | {"exclude": {"room cat": ["PM", "PI"]}}).run()
    assert hotel.read_guests("monetary", "frequency", "Consent", "first name") == {
        "ann@example.com": (7, 3, "yes", "ann")
    }
    assert hotel.read_ledger() == {"no_guest_id": 1, "excluded": 1, "counted": 3}

    hotel.configure(source={"exclude": {"guest_id": ["Ann@example.com"]}}).run("--force")
    assert hotel.read_guests("monetary") == {"bo2@example.com": 8}
    assert "example.com" not in (hotel.current / "report.html").read_text().split("<script>")[0]


@pytest.mark.parametrize(
    ("guest_columns", "merge_text", "target_id"),
    [
        (["Last", "First"], "duplicate,keep\nli|ann,lee|ann\nbo|al,x|NULL\nng|cy,x|NULL\n", "lee|ann"),
        (["Last", "First"], "li|ann\tlee|ann\nbo|al\tNULL\nng|cy\tNULL\n", "lee|ann"),
        ("Name", "duplicate;keep\nLi, Ann;Lee, Ann\n", "lee,ann"),
        ("Name", "Li, Ann|Lee, Ann\n", "lee,ann"),
    ],
)
def test_merge_file_accepts_delimiters_in_ids_and_ignores_null_values(hotel, guest_columns, merge_text, target_id):
    amount_by_name = {"Li, Ann": 1, "Lee, Ann": 2, "Bo, Al": 4, "Ng, Cy": 8}
    rows = "".join(f'"{name}",{name},2025-12-01,{amount}\n' for name, amount in amount_by_name.items())
    hotel.write_export("Name,Last,First,date,amount\n" + rows)
    (hotel.directory / "merges.csv").write_text(merge_text)
    hotel.configure(
        source={
            "columns": {"guest_id": guest_columns, "status": None},
            "identity": "name",
            "merge_guests": "merges.csv",
        }
    )
    monetary_by_guest = hotel.run().read_guests("monetary")
    assert (monetary_by_guest[target_id], sorted(monetary_by_guest.values())) == (3, [3, 4, 8])


def test_filter_matches_normalized_values(hotel):
    rooms = ["101", "9000", "9000.0", '"=""9000"""', "", "102"]
    hotel_names = ["City  Hotel", "STRASSE", "Straße", "city hotel", "Straße", "Resort"]
    rows = "".join(
        f"g{index},2025-12-01,5,{room},{hotel_name}\n"
        for index, (room, hotel_name) in enumerate(zip(rooms, hotel_names, strict=True))
    )
    hotel.write_export("guest_id,date,amount,Room,Hotel\n" + rows)
    assert len(hotel.configure(source={"include": {"Hotel": ["City Hotel", "Straße"]}}).run().read_guests()) == 5
    assert hotel.configure(source={"exclude": {"Room": [9000, ""]}}).run().read_guests().keys() == {"g0"}


def test_conflicting_versions_are_ignored_when_property_is_not_included(hotel):
    for amount in (7, 8):
        rows = f"1,a,2025-12-01,5,City\n2,b,2025-12-01,{amount},Resort\n"
        hotel.write_export("booking_id,guest_id,date,amount,Hotel\n" + rows, f"{amount}.csv")
    assert hotel.configure(source={"include": {"Hotel": ["City"]}}).run().read_guests("monetary") == {"a": 5}


def test_no_column_is_carried_by_default(hotel):
    hotel.write_export(CONTACTS_EXPORT).configure(source={"columns": {"guest_id": "Last name"}}).run()
    assert "example.com" not in hotel.read_table("guest_segments").write_csv()


@pytest.mark.parametrize(
    ("source", "merge_text", "expected_message"),
    [
        ({"merge_guests": "merges.csv"}, "a,b\nb,a\n", "has a cycle"),
        ({"merge_guests": "merges.csv"}, "a,b\na,c\n", "line 2: a is merged into both b and c"),
        ({"merge_guests": "merges.csv"}, "a,Ann Lee,b\n", "exactly two columns"),
        ({"merge_guests": "merges.csv"}, "a,b\nc,#N/A\n", "line 2: #N/A is an id that a spreadsheet"),
        ({"merge_guests": "merges.csv"}, "1.23457E+11,b\n", "line 1: 1.23457E+11 is an id that a spreadsheet"),
        ({"merge_guests": "merges.csv"}, "old,new,note\na,b,phone; address\nc,b,typo\n", "exactly two columns"),
        ({"merge_guests": "none.csv"}, "", "Cannot read"),
        ({"exclude": {"Room": "PM"}}, "", "no column Room, which source.exclude requires"),
        ({"carry": ["Phone"]}, "", "no column Phone, which source.carry requires"),
        ({"carry": ["Nights"]}, "", "cannot be a column of guest_segments"),
    ],
)
def test_run_fails_when_merge_filter_or_carry_setting_is_invalid(hotel, source, merge_text, expected_message):
    (hotel.directory / "merges.csv").write_text(merge_text)
    hotel.write_export(HEADER + "1,a,2025-12-01,2025-12-02,5,ok\n").configure(source=source)
    assert expected_message in hotel.run_expecting_error()


def test_numeric_status_keeps_its_sign(hotel):
    hotel.write_export(HEADER + "1,a,2025-12-01,2025-12-02,5,1\n2,a,2025-12-01,2025-12-02,7,-1\n")
    assert "-1: 1 row, as in exports/bookings.csv, line 3" in hotel.run_expecting_error()
    hotel.configure(source={"statuses": {"cancelled": [-1], "valid": [1]}})
    assert hotel.run().read_guests("monetary") == {"a": 5}


def test_run_fails_when_status_word_is_configured_twice(hotel):
    hotel.write_export(HEADER + "1,a,2025-12-01,2025-12-02,5,Held\n")
    hotel.configure(source={"statuses": {"cancelled": ["Held"], "valid": ["HELD"]}})
    assert "as both" in hotel.run_expecting_error()


def test_run_warns_of_unmatched_exclusion_and_empty_amounts(hotel):
    hotel.write_export(CONTACTS_EXPORT.replace(",1\n", ",\n"))
    hotel.configure(
        source={"columns": {"guest_id": "Email"}, "exclude": {"Room Cat": "PM, PI", "guest_id": "bo@example.com"}}
    )
    assert "left nothing out for Room Cat." in hotel.run().last_result.err
    assert "1 of the counted bookings have an empty amount" in hotel.last_result.err


def test_run_warns_when_merge_file_matches_no_guest(hotel):
    hotel.write_export("guest_id,check_out,amount\n007,2025-12-01,5\n008,2025-12-01,7\n")
    merge_path = hotel.directory / "merges.csv"
    merge_path.write_text("7,8\n")
    assert "merged nobody" in hotel.configure(source={"merge_guests": str(merge_path)}).run().last_result.err
    merge_path.write_text("007,008\n")
    assert "merged nobody" not in hotel.run("--force").last_result.err
    assert hotel.read_guests("monetary") == {"008": 12}


@pytest.mark.parametrize("room", ["9000", "9000.0", "9000.00", "9000,00", "9000.0000"])
def test_excluded_number_matches_any_number_format(hotel, room):
    hotel.write_export(f"guest_id;check_out;amount;Room\na;2025-12-01;5;{room}\nb;2025-12-01;7;9000.01\n")
    assert hotel.configure(source={"exclude": {"Room": 9000}}).run().read_guests("monetary") == {"b": 7}


@pytest.mark.parametrize("header", ["^note.*$", "*", "literal"])
def test_carried_header_is_not_interpreted_as_pattern(hotel, header):
    hotel.write_export(f"guest_id,check_out,amount,{header},room type\na,2025-12-31,5,a note of some length,twin\n")
    guests = hotel.configure(source={"carry": [header, "room type"]}).run().read_table("guest_segments")
    assert guests.columns[-2:] == [header, "room type"]
    assert guests.row(0)[-2:] == ("a note of some length", "twin")
