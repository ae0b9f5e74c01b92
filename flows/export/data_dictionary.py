"""Prints the data dictionary, docs/tables.md, from the declarations in `tables`."""

from hotel_rfm.flows.storage.tables import AUDIT_COLUMNS, SQL_TYPES, TABLES, ColumnSpec
from hotel_rfm.transforms.bookings.outcomes import OUTCOMES


def render_data_dictionary() -> str:
    lines = [
        "# Tables",
        "",
        "<!-- Made by `make docs` from flows/storage/tables.py. -->",
        "",
        "Each table is in `OUTPUT/current/` as `TABLE.parquet`, and in every other format asked for. The last four",
        "hold all nights so far; the others describe one run. Every table ends with these columns:",
        *_listed(AUDIT_COLUMNS),
    ]
    for name, table in TABLES.items():
        key = f" Key: `{'`, `'.join(table.key)}`." if table.key else ""
        lines += ["", f"## {name}", "", f"One row per {table.grain}.{key}"]
        lines += ["It has the columns of `segments`."] if name == "segment_history" else _listed(table.own_columns)
        if table.user_column_spec:
            lines += ["", f"More columns of text may come last. {table.user_column_spec.description}"]
        if name == "row_ledger":
            lines += ["", "A row gets the first outcome that applies.", "", "| Outcome | Meaning |", "|---|---|"]
            lines += [f"| `{outcome}` | {meaning}. |" for outcome, meaning in OUTCOMES.items()]
    return "\n".join(lines)


def _listed(columns: dict[str, ColumnSpec]) -> list[str]:
    rows = [f"| `{name}` | {SQL_TYPES[column.dtype]} | {column.description} |" for name, column in columns.items()]
    return ["", "| Column | Type | Meaning |", "|---|---|---|", *rows]


if __name__ == "__main__":
    print(render_data_dictionary())
