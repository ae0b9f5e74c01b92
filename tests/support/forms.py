"""One set of invented bookings, rendered in the many file formats, languages and layouts that exports have."""

import csv
import gzip
import io
import random
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import polars as pl
import xlsxwriter
import xlwt

COLUMNS = ["booking_id", "guest_id", "check_in", "check_out", "amount", "status"]
HEADER_BY_LANGUAGE = {
    "canonical": COLUMNS,
    "english": ["Reservation Number", "Guest ID", "Check-in", "CHECK OUT DATE", " Grand Total ", "Status"],
    "german": ["Buchungsnummer", "Kunden-Nr.", "Anreise", "Abreise", "Preis (EUR)", "Status"],
    "spanish": ["Número de reserva", "ID de cliente", "Entrada", "Salida", "Precio", "Estado"],
    "french": ["Numéro de réservation", "N° client", "Arrivée", "Départ", "Montant", "Statut"],
    "chinese": ["订单号", "客户编号", "入住日期", "离店日期", "消费金额", "订单状态"],
}
# The words for a valid booking, a cancellation and a no-show.
STATUS_WORDS_BY_LANGUAGE = {
    "canonical": ["checked_out", "cancelled", "no_show"],
    "english": ["CHECKED OUT", "Canceled", "No-Show"],
    "german": ["Abgereist", "Storniert", "Nicht erschienen"],
    "spanish": ["Confirmada", "Cancelada", "No presentado"],
    "french": ["Terminée", "Annulée", "Non présenté"],
    "chinese": ["已离店", "已取消", "未到"],
}
MONTH_NAMES = {
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "fr": "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
}
DATE_FORMATTERS = {
    "iso": str,
    "day first": lambda day: f"{day:%d/%m/%Y}",
    "month first": lambda day: f"{day.month}/{day.day}/{day.year}",
    "dots, short year": lambda day: f"{day:%d.%m.%y}",
    "opera": lambda day: f"{day:%d-%b-%y}".upper(),
    "long english": lambda day: f"{day:%A, %B} {day.day}, {day.year}",
    "long german": lambda day: f"{day.day}. {MONTH_NAMES['de'].split()[day.month - 1]} {day.year}",
    "long spanish": lambda day: f"{day.day} de {MONTH_NAMES['es'].split()[day.month - 1]} de {day.year}",
    "short french": lambda day: f"{day.day} {MONTH_NAMES['fr'].split()[day.month - 1]} {day.year}",
    "chinese": lambda day: f"{day.year}年{day.month}月{day.day}日",
    "compact": lambda day: f"{day:%Y%m%d}",
    "am/pm": lambda day: f"{day:%m/%d/%Y} 11:30:00 PM",
    "offset": lambda day: f"{day}T22:00:00.000-05:00",
    "excel serial": lambda day: str((day - date(1899, 12, 30)).days),
}


def format_amount(amount, thousands_separator, decimal_separator):
    return f"{amount:,.2f}".translate({ord(","): thousands_separator, ord("."): decimal_separator})


AMOUNT_FORMATTERS = {
    "plain": str,
    "comma": lambda amount: format_amount(amount, "", ","),
    "german": lambda amount: format_amount(amount, ".", ",") + " €",
    "french": lambda amount: format_amount(amount, "\xa0", ",") + "\xa0EUR",
    "swiss": lambda amount: "EUR " + format_amount(amount, "'", "."),
    "brackets": lambda amount: f"(€{-amount:,.2f})" if amount < 0 else f"€{amount:,.2f}",
    "trailing minus": lambda amount: f"{abs(amount):,.2f}{'-' * (amount < 0)}",
}
DECORATIONS = ["sep", "title", "blank rows", "repeated header", "totals", "footer", "remarks", "quoted", "padded"]


@dataclass(frozen=True)
class ExportForm:
    """How to render an export. The defaults give a canonical CSV file."""

    file_format: str = "csv"  # or gzip, xlsx, xls, parquet
    language: str = "canonical"  # a key of HEADER_BY_LANGUAGE
    date_style: str = "iso"  # a key of DATE_FORMATTERS
    amount_style: str = "plain"  # a key of AMOUNT_FORMATTERS
    delimiter: str = ","
    line_end: str = "\n"  # "mixed" alternates LF and CRLF
    encoding: str = "utf-8"
    decorations: tuple = ()  # any of DECORATIONS
    column_order: tuple = (0, 1, 2, 3, 4, 5)  # indices into COLUMNS


def generate_invented_bookings():
    """Return the same 120 rows on every call, in the order of COLUMNS. A status is an index into the status words."""
    rng = random.Random(7)
    guest_ids = ["007", "7", "NA", "Müller-1", *(f"G{index}" for index in range(35))]
    bookings = []
    for index in range(120):
        check_in = date(2023, 6, 1) + timedelta(rng.randrange(1000))
        amount = Decimal(rng.randrange(-9000, 250_000)) / 100
        status_index = rng.choices(range(3), [8, 2, 1])[0]
        guest_id, check_out = rng.choice(guest_ids), check_in + timedelta(rng.randrange(6))
        bookings.append([f"B{index}", guest_id, check_in, check_out, amount, status_index])
    return bookings


def render_export(bookings, form):
    """Return the bytes of a file that contains `bookings` in the ExportForm `form`.

    In a workbook or a Parquet file, ISO dates and plain amounts are typed cells, not text.
    """
    has_typed_cells = form.file_format in ("xlsx", "xls", "parquet")
    format_date, format_number = DATE_FORMATTERS[form.date_style], AMOUNT_FORMATTERS[form.amount_style]
    to_date_cell = (lambda day: day) if has_typed_cells and form.date_style == "iso" else format_date
    to_amount_cell = float if has_typed_cells and form.amount_style == "plain" else format_number
    statuses = STATUS_WORDS_BY_LANGUAGE[form.language]
    rows = [
        [booking_id, guest_id, to_date_cell(check_in), to_date_cell(check_out), to_amount_cell(amount), statuses[index]]
        for booking_id, guest_id, check_in, check_out, amount, index in bookings
    ]
    header, *body = ([row[index] for index in form.column_order] for row in [HEADER_BY_LANGUAGE[form.language], *rows])
    if form.file_format == "parquet":
        buffer = io.BytesIO()
        pl.DataFrame(body, schema=header, orient="row").write_parquet(buffer)
        return buffer.getvalue()
    total_cell = to_amount_cell(sum(booking[COLUMNS.index("amount")] for booking in bookings))
    grid = add_decorations(header, body, form, total_cell)
    return render_workbook(grid, form.file_format) if has_typed_cells else render_delimited_text(grid, form)


def add_decorations(header, body, form, total_cell):
    """Return all rows of the file: `header` and `body`, with the extra rows and cells of `form.decorations`."""
    if "remarks" in form.decorations:
        header = [*header, "Remarks"]
        body = [[*row, 'late; "quiet",\nno feathers' if index % 9 == 0 else ""] for index, row in enumerate(body)]
    if "padded" in form.decorations:
        body = [[f" {cell}  " if isinstance(cell, str) else cell for cell in row] for row in body]
    if "repeated header" in form.decorations:
        body = [*body[:10], header, *body[10:]]
    if "blank rows" in form.decorations:
        body = [*body[:5], [], *body[5:20], [""] * len(header), *body[20:], []]
    if "totals" in form.decorations:
        total_row = {"guest_id": "Total", "amount": total_cell}
        body = [*body, [total_row.get(COLUMNS[index], "") for index in form.column_order]]
    if "footer" in form.decorations:
        body = [*body, ["Printed 2026-01-05 by the night audit"]]
    titles = [["Reservations, all rooms", *[""] * (len(header) - 1)], ["From:", "2023-06-01"], []]
    return [*(titles if "title" in form.decorations else []), header, *body]


def render_delimited_text(grid, form):
    """Return the rows in `grid` as the bytes of a text file, which is compressed if `form.file_format` is gzip."""
    lines = [f"sep={form.delimiter}\n"] if "sep" in form.decorations else []
    quoting = csv.QUOTE_ALL if "quoted" in form.decorations else csv.QUOTE_MINIMAL
    for row in grid:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=form.delimiter, lineterminator="\n", quoting=quoting).writerow(row)
        lines.append(buffer.getvalue())
    line_ends = ["\n", "\r\n"] if form.line_end == "mixed" else [form.line_end]
    text = "".join(line[:-1] + line_ends[index % len(line_ends)] for index, line in enumerate(lines))
    content = text.encode(form.encoding)
    return gzip.compress(content) if form.file_format == "gzip" else content


def render_workbook(grid, file_format, other_sheets=None):
    """Return the bytes of an xlsx or xls workbook with the rows in `grid` on its last sheet, "Bookings".

    `other_sheets` maps the names of the preceding sheets to their rows.
    """
    buffer, is_xlsx = io.BytesIO(), file_format == "xlsx"
    workbook = xlsxwriter.Workbook(buffer) if is_xlsx else xlwt.Workbook()
    date_style = workbook.add_format({"num_format": "dd/mm/yyyy"}) if is_xlsx else xlwt.easyxf("", "DD/MM/YYYY")
    for name, rows in ((other_sheets or {}) | {"Bookings": grid}).items():
        sheet = workbook.add_worksheet(name) if is_xlsx else workbook.add_sheet(name)
        for row_index, row in enumerate(rows):
            for column_index, cell in enumerate(row):
                if isinstance(cell, date):
                    sheet.write(row_index, column_index, datetime.combine(cell, time()), date_style)
                elif cell != "":
                    sheet.write(row_index, column_index, cell)
    if is_xlsx:
        workbook.close()
    else:
        workbook.save(buffer)
    return buffer.getvalue()
