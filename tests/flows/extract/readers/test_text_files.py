"""Text files: encoding detection and cells that span lines."""

import pytest


def test_encoding_is_detected_when_the_only_non_ascii_character_is_in_the_last_row(hotel):
    rows = "guest_id,check_out,amount\n" + "a,2025-12-31,1\n" * 200_000 + "Müller,2025-12-31,1\n"
    assert hotel.write_export(rows.encode("cp1252")).run().read_guests().keys() == {"a", "Müller"}
    assert "source.encoding" in hotel.configure(source={"encoding": "utf-8"}).run_expecting_error()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_detected_when_the_configured_encoding_is_cp1252(hotel, encoding):
    hotel.write_export("guest_id,check_out,amount\nJürgen Müller,2025-12-31,5\n".encode(encoding))
    assert hotel.configure(source={"encoding": "cp1252"}).run().read_guests().keys() == {"Jürgen Müller"}


@pytest.mark.parametrize(("name", "encoding"), [("北京店", "gb18030"), ("Größe é à", "cp1252"), ("Иванова", "cp1251")])
def test_encoding_is_detected_from_one_repeated_name(hotel, name, encoding):
    hotel.write_export(("guest_id,date,amount\n" + f"{name},2025-12-01,5\n" * 300).encode(encoding))
    assert hotel.run().read_guests().keys() == {name}


def test_multiline_cell_may_contain_a_date_and_delimiters(hotel):
    hotel.write_export(
        'guest_id,date,amount,note\na,2025-12-01,5,"called\nmoved, by phone, on 2025-11-03, late, twin"\n'
    )
    assert hotel.run().read_guests("monetary") == {"a": 5}
