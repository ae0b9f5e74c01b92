"""The batches that RowParser yields: their columns, and the cell that is reported for an error."""

from hotel_rfm.flows.extract.row_parser import RowParser
from hotel_rfm.transforms.bookings.schema import CARRY_PREFIX, IDENTITY_PREFIX, ROW_SCHEMA


def test_parsed_rows_have_only_documented_columns(hotel, monkeypatch):
    batches, iter_batches = [], RowParser.iter_batches

    def record_batches(parser):
        for batch in iter_batches(parser):
            batches.append(batch)
            yield batch

    monkeypatch.setattr(RowParser, "iter_batches", record_batches)
    hotel.write_export(
        "booking_id,guest_id,date,amount,Night,Email\n"
        "1,a,2025-12-01,5,2025-12-01,a@example.com\n2,b,2025-12-02,lots,2025-12-02,b@example.com\n"
    )
    hotel.configure(source={"columns": {"line_id": "Night"}, "carry": ["Email"], "max_unreadable": "50%"}).run()
    [batch] = batches
    assert batch.rows.columns == [*ROW_SCHEMA, "error", f"{IDENTITY_PREFIX}1", f"{CARRY_PREFIX}Email"]
    assert batch.rows["error"].is_not_null().to_list() == [False, True]


def test_row_error_names_invalid_column_when_role_has_several(hotel):
    hotel.write_export(
        "hotel,number,date,room,bar,cancelled,deleted\nx,1,2025-12-01,5,1,no,no\nx,2,2025-12-01,5,lots,no,no\n"
        "x,3,2025-12-01,some,1,no,no\nx,4,2025-12-01,5,1,no,maybe\nx,1.23457E+15,2025-12-01,5,1,no,no\n"
    )
    columns = {"guest_id": ["hotel", "number"], "amount": ["room", "bar"], "cancelled": ["cancelled", "deleted"]}
    hotel.configure(source={"columns": columns, "identity": "id", "max_unreadable": "90%"}).run()
    assert hotel.read_table("unreadable_rows").select("line", "column", "value").rows() == [
        (3, "bar", "lots"),
        (4, "room", "some"),
        (5, "deleted", "maybe"),
        (6, "number", "1.23457E+15"),
    ]


def test_row_error_names_invalid_column_when_non_data_rows_precede_it(hotel):
    hotel.write_export(
        "guest_id,date,room,bar,cancelled,deleted\na,2025-12-01,5,1,no,no\nb,2025-12-01,7,1,no,no\n,,,,,\n"
        "Total Smith,2025-12-01,12,2,,\nc,2025-12-01,5,1,no,maybe\nd,2025-12-01,5,lots,no,no\n"
    )
    columns = {"amount": ["room", "bar"], "cancelled": ["cancelled", "deleted"]}
    hotel.configure(source={"columns": columns, "max_unreadable": "90%"}).run()
    assert hotel.read_ledger() == {"unreadable": 2, "counted": 2}
    assert hotel.read_table("unreadable_rows").select("line", "column", "value").rows() == [
        (6, "deleted", "maybe"),
        (7, "bar", "lots"),
    ]
