"""Totals, subtotals and footers among the data rows are skipped, and guests with similar names are not."""

import pytest

from hotel_rfm.flows.extract import raw_table


@pytest.mark.parametrize(
    "line", ["Total,2025-01-01,900", "Printed on,2025-12-31,", "a Total,,5", "Summe März,,5", "Übertrag,,5"]
)
def test_total_or_footer_row_is_skipped_with_or_without_a_date(hotel, line):
    hotel.write_export(f"guest_id,check_out,amount\na,2025-12-31,5\nTotal Oil Ltd,2025-12-31,7\n{line}\n")
    assert hotel.run().read_guests("monetary") == {"a": 5, "Total Oil Ltd": 7}


def test_total_row_is_skipped_anywhere_but_an_ambiguous_label_can_be_a_guest(hotel):
    hotel.write_export(
        "guest_id,date,amount,status\na,2025-01-01,300,\nTotal,2025-01-31,300,\nb,2025-02-01,5,\nSuma,2025-02-02,7,\n",
        "1",
    )
    hotel.write_export("guest_id,date,amount,status\nc,2025-01-01,8,\nd,2025-02-01,1,\nSuma,2025-02-28,9,\n", "2")
    assert hotel.configure(source={"statuses": {"valid": [""]}}).run().read_guests("monetary") == {
        "a": 300,
        "b": 5,
        "Suma": 7,
        "c": 8,
        "d": 1,
    }


@pytest.mark.parametrize(
    "label",
    ["Day Total", "Total Front Desk", "Gesamtbetrag", "Kassensumme", "Gesamtkosten", "Summary", "本日合计(2笔)"],
)
@pytest.mark.parametrize("batch_row_count", [7, 250_000])
def test_dated_subtotals_are_detected_by_their_sums(hotel, label, batch_row_count, monkeypatch):
    monkeypatch.setattr(raw_table, "BATCH_ROW_COUNT", batch_row_count)
    for month in (10, 11):
        lines, month_total = ["date,guest_id,amount"], 0
        for day in range(1, 29):
            amounts = {f"g{day}-{index}": 10 * day + index for index in range(day % 3 + 1)}
            if day == 9:
                amounts["Total Energies"] = 7
            day_total = sum(amounts.values())
            month_total += day_total
            lines += [
                f"2025-{month}-{day:02},{guest},{amount}" for guest, amount in (amounts | {label: day_total}).items()
            ]
        hotel.write_export("\n".join([*lines, f"2025-{month}-28,Total {month},{month_total}\n"]), f"{month}.csv")
    monetary = hotel.configure(source={"identity": "id"}).run().read_guests("monetary")
    assert (sum(monetary.values()), monetary["Total Energies"]) == (2 * month_total, 14)


@pytest.mark.parametrize(
    "label", ["Day total", "TOTAL FOR THE DAY:", "Tagessumme", "Total del día", "Total 01/03/2025"]
)
@pytest.mark.parametrize("total", [",{},2025-03-01,66.67,", "{},,2025-03-01,66.67,"], ids=["as guest", "as booking"])
def test_period_total_is_skipped_when_it_differs_from_the_sum(hotel, label, total):
    stays = [f"{index},{guest},2025-03-01,33.33,ok" for index, guest in enumerate(["a", "Total Energies", "Day"] * 2)]
    total = total.format(label)
    hotel.write_export("\n".join(["booking_id,guest_id,date,amount,status", total, *stays[:2], total, *stays[2:]]))
    assert hotel.run().read_guests("monetary") == {"a": 66.66, "Total Energies": 66.66, "Day": 66.66}
    assert hotel.read_ledger() == {"counted": 6}


def test_subtotal_may_exclude_cancelled_rows(hotel):
    lines = ["a,100,No", "b,50,Yes", "Total Desk,100,", "c,200,No", "d,7,Yes", "Total Desk,200,", "e,1,No"]
    hotel.write_export("date,guest_id,amount,Cancelled\n" + "".join(f"2025-03-01,{line}\n" for line in lines))
    assert hotel.run().read_guests("monetary") == {"a": 100, "c": 200, "e": 1}


def test_guest_is_not_a_subtotal_when_the_amount_equals_the_previous_row(hotel):
    guests = ["a", "Ann Summers", "Total Energies", "b", "Total Energies"]
    hotel.write_export(
        "date,guest_id,amount\n"
        + "".join(f"2025-03-01,{guest},{100 + index // 2}\n" for index, guest in enumerate(guests))
    )
    assert hotel.run().read_ledger() == {"counted": 5}


def test_subtotal_is_not_treated_as_a_row_with_an_empty_status(hotel):
    lines = ["a,100,ok", "b,200,ok", "Total Desk,300,", "c,5,ok"]
    hotel.write_export("date,guest_id,amount,status\n" + "".join(f"2025-03-01,{line}\n" for line in lines))
    assert hotel.run().read_guests("monetary") == {"a": 100, "b": 200, "c": 5}
    assert hotel.read_manifest()["source"]["files"][0]["skipped_lines"] == 1


def test_total_labels_are_skipped_above_their_rows_in_any_column_and_without_a_date(hotel):
    hotel.write_export(
        "booking_id,guest_id,date,amount\n,Gesamtergebnis,,307\n,Monthly total January,2025-01-01,300\n"
        "1,a,2025-01-02,100\nSubtotal a,a,2025-01-02,100\n2,b,2025-01-03,200\n,b Count,,1\n"
        ",Monatssumme Februar,,7\n3,c,2025-02-03,7\nDay total (1 booking),,2025-02-03,7\n"
    )
    assert hotel.run().read_guests("monetary") == {"a": 100, "b": 200, "c": 7}
    assert hotel.read_ledger() == {"counted": 3}


def test_run_fails_when_ambiguous_subtotals_precede_their_rows(hotel):
    def write_rows(*lines):
        return hotel.write_export("date,guest_id,amount\n" + "".join(f"2025-03-01,{line}\n" for line in lines))

    assert (
        "line 2 looks like a subtotal"
        in write_rows("a Total,300", "a,100", "a,200", "b Total,5", "b,5").run_expecting_error()
    )
    assert write_rows("Total SA,299", "a,100", "a,200", "Total SA,5", "b,5").run().read_ledger() == {"counted": 5}


def test_guest_with_a_total_prefix_is_kept_when_the_amount_equals_the_first_row(hotel):
    hotel.write_export("date,guest_id,amount\n2025-03-01,a,100\n2025-03-01,Summers,100\n2025-03-01,Totali,200\n")
    assert hotel.run().read_guests("monetary") == {"a": 100, "Summers": 100}
