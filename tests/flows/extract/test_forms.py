"""Every form in which the same bookings can be exported gives the same tables as a canonical CSV file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.forms import (
    AMOUNT_FORMATTERS,
    DATE_FORMATTERS,
    DECORATIONS,
    HEADER_BY_LANGUAGE,
    ExportForm,
    generate_invented_bookings,
    render_export,
)
from support.hotel import MINIMAL_MODEL, Hotel, assert_same_tables

BOOKINGS = generate_invented_bookings()
# The first item of each list is ExportForm's default.
FILE_FORMATS = ["csv", "gzip", "xlsx", "xls", "parquet"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
LINE_ENDS = ["\n", "\r\n", "\r", "mixed"]

FORMS = [
    *(ExportForm(file_format=file_format) for file_format in FILE_FORMATS[1:]),
    *(ExportForm(language=language) for language in HEADER_BY_LANGUAGE),
    *(ExportForm(date_style=style) for style in DATE_FORMATTERS),
    *(ExportForm(amount_style=style) for style in AMOUNT_FORMATTERS),
    *(ExportForm(delimiter=delimiter) for delimiter in ";\t|"),
    *(ExportForm(line_end=line_end) for line_end in LINE_ENDS[1:]),
    *(ExportForm(encoding=name, language="chinese" if name == "gb18030" else "french") for name in ENCODINGS[1:]),
    *(ExportForm(decorations=(decoration,)) for decoration in DECORATIONS),
    ExportForm("xlsx", "german", "day first", "german", decorations=tuple(DECORATIONS)),
]


def describe_form(form):
    return str([value for name, value in vars(form).items() if value != getattr(ExportForm, name)])


def is_encoding_compatible(form):
    """Return False for Chinese text in cp1252, and for GB18030 with a language other than Chinese."""
    if form.encoding == "cp1252":
        return "chinese" not in (form.language, form.date_style)
    return form.encoding != "gb18030" or form.language == "chinese"


FORM_STRATEGY = st.builds(
    ExportForm,
    file_format=st.sampled_from(["csv", "csv", *FILE_FORMATS]),
    language=st.sampled_from(list(HEADER_BY_LANGUAGE)),
    date_style=st.sampled_from(list(DATE_FORMATTERS)),
    amount_style=st.sampled_from(list(AMOUNT_FORMATTERS)),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(LINE_ENDS),
    encoding=st.sampled_from(ENCODINGS),
    decorations=st.frozensets(st.sampled_from(DECORATIONS)),
    column_order=st.permutations(range(6)).map(tuple),
).filter(is_encoding_compatible)


@pytest.fixture(scope="module")
def expected_tables(tmp_path_factory):
    hotel = Hotel(tmp_path_factory.mktemp("canonical")).configure(**MINIMAL_MODEL)
    return hotel.write_export(render_export(BOOKINGS, ExportForm())).run().read_tables()


@pytest.mark.parametrize("form", dict.fromkeys(FORMS), ids=describe_form)
def test_each_form_gives_canonical_tables(hotel, expected_tables, form):
    assert_same_tables(expected_tables, hotel.write_export(render_export(BOOKINGS, form), "export").run().read_tables())


@settings(max_examples=50)
@given(forms=st.lists(FORM_STRATEGY, min_size=1, max_size=3))
def test_files_in_different_forms_give_canonical_tables(tmp_path_factory, expected_tables, forms):
    hotel = Hotel(tmp_path_factory.mktemp("mixed")).configure(**MINIMAL_MODEL)
    for index, form in enumerate(forms):
        hotel.write_export(render_export(BOOKINGS[index :: len(forms)], form), f"part {index}")
    assert_same_tables(expected_tables, hotel.run().read_tables())
