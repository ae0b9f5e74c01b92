"""The `hotel-rfm init` command, which inspects an export, resolves its ambiguities and writes a config for it."""

import os
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Literal, get_args

from hotel_rfm.config import CONFIG_SUFFIXES
from hotel_rfm.config.errors import InputError, reveal_private
from hotel_rfm.config.loading import load_settings
from hotel_rfm.config.questions import Answer, Question, merge_answers
from hotel_rfm.config.roles import BookingStatus
from hotel_rfm.config.settings import Settings
from hotel_rfm.flows.cli import terminal
from hotel_rfm.flows.cli.config_writer import DECISION_MARKER, format_yaml_value, render_config
from hotel_rfm.flows.extract.parsers.amounts import DECIMAL_COMMA, DECIMAL_POINT
from hotel_rfm.flows.extract.parsers.dates import DATE_FORMATS
from hotel_rfm.flows.extract.raw_table import RawTable
from hotel_rfm.flows.extract.source_reader import SourceReader
from hotel_rfm.flows.operations.inspect_source import SourceInspection, inspect_source
from hotel_rfm.flows.runtime import duckdb_client
from hotel_rfm.flows.runtime.memory import MemoryBudget

_MAX_INSPECTION_COUNT = 12
_MAX_LISTED_STATUS_COUNT = 30
_MAX_EXAMPLE_COUNT = 3
_MAX_EXAMPLE_CHARACTERS = 24
_MAX_EXPORT_AGE = timedelta(days=365)  # an older export gets `as_of: latest`
_SEPARATOR_BY_DECIMAL_FORMAT: dict[str | None, Literal[".", ","]] = {DECIMAL_POINT: ".", DECIMAL_COMMA: ","}


@dataclass
class _Questionnaire:
    """The state of the questions about an export, accumulated over successive inspections."""

    answers: Answer  # the user's answers, which are written to the config
    assumptions: Answer = field(default_factory=Answer)  # the default answers to `open_questions`, which are not
    open_questions: list[Question] = field(default_factory=list)

    @property
    def source_overrides(self) -> Answer:
        """The `source` settings for the next inspection: `answers` merged with `assumptions`."""
        return merge_answers(self.answers, self.assumptions)

    def filter_new_questions(self, questions: Iterable[Question]) -> list[Question]:
        """Return the `questions` whose text is not that of an open question."""
        open_texts = {question.text for question in self.open_questions}
        return [question for question in questions if question.text not in open_texts]

    def record_answer(self, question: Question, answer: Answer | None) -> None:
        """Merge `answer` into `answers`.

        If it is None or empty, leave `question` open and assume its default answer, to reveal later questions.
        """
        if answer:
            self.answers = merge_answers(self.answers, answer)
        else:
            self.open_questions.append(question)
            self.assumptions = merge_answers(self.assumptions, _get_default_answer(question))


def create_config(file: Path, out: Path, sheet: str | None) -> None:
    """Inspect an export, write a config for it, and print the findings.

    If stdin is a terminal, prompt for each ambiguity. Unanswered ones are written as `DECIDE:` comments.

    Args:
        file: The bookings export.
        out: The path of the config to create.
        sheet: The worksheet to read, if `file` is a workbook. None selects it automatically.

    Raises:
        InputError: `file` is a config or cannot be read, or `out` exists or has no YAML suffix.
    """
    _validate_paths(file, out)
    questionnaire = _Questionnaire(answers={"sheet": sheet} if sheet else {})
    settings, inspection = _resolve_questions(file, questionnaire)

    source_path = file if file.is_absolute() else Path(os.path.relpath(file, out.parent))
    source = merge_answers(_collect_inferred_settings(inspection, questionnaire.assumptions), questionnaire.answers)
    questions = [replace(question, text=reveal_private(question.text)) for question in questionnaire.open_questions]
    is_stale = bool(inspection.date_range) and inspection.date_range[-1] < settings.get_today() - _MAX_EXPORT_AGE
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(render_config(source_path, source, questions, is_stale), encoding="utf-8")

    _print_inspection(inspection, questionnaire.assumptions)
    _print_next_steps(out, questions)


def _validate_paths(export_path: Path, config_path: Path) -> None:
    """Raise InputError if `export_path` has a YAML suffix, or `config_path` lacks one or already exists."""
    if export_path.suffix.lower() in CONFIG_SUFFIXES:
        raise InputError(f"{export_path} is a config. Pass a bookings export to init.")
    if config_path.suffix.lower() not in CONFIG_SUFFIXES:
        raise InputError(f"--out is {config_path}, which is not a YAML file name. Use a name that ends in .yaml.")
    if config_path.exists():
        raise InputError(f"{config_path} exists already. Move it, or pass another path with --out.")


def _resolve_questions(export_path: Path, questionnaire: _Questionnaire) -> tuple[Settings, SourceInspection]:
    """Inspect the export and update `questionnaire` until an inspection leads to no new setting.

    An inspection stops at its first questions, so it is repeated with their answers, up to `_MAX_INSPECTION_COUNT`
    times. The user is prompted only if stdin is a terminal. Return the last settings and their inspection. Raise
    InputError if the export cannot be read.
    """
    is_interactive = sys.stdin is not None and sys.stdin.isatty()
    for _ in range(_MAX_INSPECTION_COUNT):
        overrides = questionnaire.source_overrides
        settings = load_settings(export_path, {f"source.{key}": value for key, value in overrides.items()})
        inspection = _run_inspection(settings)
        for question in questionnaire.filter_new_questions(_collect_questions(inspection)):
            answer = _prompt_answer(question, inspection.table) if is_interactive else None
            questionnaire.record_answer(question, answer)
        if questionnaire.source_overrides == overrides:
            break
    return settings, inspection


def _run_inspection(settings: Settings) -> SourceInspection:
    """Inspect `settings.source` with a temporary directory and DuckDB connection.

    Raise InputError if the source cannot be read or has no rows. An ambiguity is returned as a question.
    """
    memory = MemoryBudget.from_settings(settings.execution)
    with (
        tempfile.TemporaryDirectory() as temp_directory,
        duckdb_client.connect_duckdb(Path(temp_directory), memory.duckdb_bytes) as connection,
    ):
        return inspect_source(SourceReader(settings, connection, Path(temp_directory), memory.batch_bytes), settings)


def _collect_questions(inspection: SourceInspection) -> list[Question]:
    """Return the inspection's questions, plus one for unknown status words and one if no date could be parsed.

    At most _MAX_LISTED_STATUS_COUNT status words are listed, the most frequent first.
    """
    questions = list(inspection.questions)
    if words := inspection.unknown_statuses[:_MAX_LISTED_STATUS_COUNT]:
        text = (
            f"Some statuses are not known: {', '.join(words)}. List each in source.statuses, under one of "
            f"{', '.join(get_args(BookingStatus))}."
        )
        questions.append(Question(text, [{"statuses": {"valid": words, "cancelled": []}}]))
    if inspection.row_count and not inspection.date_range:
        text = "No date can be parsed. Set source.date_format to the strptime pattern of the dates."
        questions.append(Question(text, [{"date_format": "%d/%m/%Y"}]))
    return questions


def _get_default_answer(question: Question) -> Answer:
    """Return the first suggested answer, with 1 for each exchange rate, or an empty answer if there is none."""
    answer = question.answers[0] if question.answers else Answer()
    return {"rates": dict.fromkeys(answer["rates"], 1)} if "rates" in answer else answer


def _prompt_answer(question: Question, table: RawTable | None) -> Answer | None:
    """Prompt for the answer to `question`. Return None if the user skips it or there is nothing to choose from.

    A question about a role that suggests no answer offers every named column of `table`, unless it requires a query.
    """
    answers = question.answers
    if not answers and question.role and table and not question.requires_query:
        answers = [{"columns": {question.role: header}} for header in table.header if header]
    if not answers:
        return None
    terminal.print_message(f"\n{reveal_private(question.text)}", "bold")
    if "statuses" in answers[0]:
        return _prompt_statuses(answers[0]["statuses"]["valid"])
    if "rates" in answers[0]:
        return _prompt_rates(answers[0]["rates"])
    options = [format_yaml_value(answer.get("columns", answer))[1:-1] for answer in answers]  # without the braces
    choice_index = terminal.prompt_choice("Select an option", options)
    return None if choice_index is None else answers[choice_index]


def _prompt_statuses(words: Iterable[str]) -> Answer | None:
    """Prompt for the booking status of each of `words`. Return the `statuses` setting, or None at the first skip."""
    statuses = get_args(BookingStatus)
    words_by_status: dict[BookingStatus, list[str]] = {}
    for word in words:
        choice_index = terminal.prompt_choice(f"{word or '(empty)'} means", statuses)
        if choice_index is None:
            return None
        words_by_status.setdefault(statuses[choice_index], []).append(word)
    return {"statuses": words_by_status}


def _prompt_rates(currencies: Iterable[str]) -> Answer | None:
    """Prompt for the exchange rate of each of `currencies`. Return the `rates` setting, or None if any is skipped."""
    responses = {currency: terminal.prompt_number(f"The value of 1 {currency}") for currency in currencies}
    rates: dict[str, float | str] = {currency: rate for currency, rate in responses.items() if rate is not None}
    return {"rates": rates} if len(rates) == len(responses) else None


def _collect_inferred_settings(inspection: SourceInspection, assumptions: Answer) -> Answer:
    """Return the settings that the export determines, except those that depend on `assumptions`.

    With these in the config, a later export that is too short to determine them is parsed in the same way. The result
    is empty if no table was opened, or if the sheet or the encoding is assumed.
    """
    inferred = Answer()
    table, mapping, metadata = inspection.table, inspection.mapping, inspection.metadata
    if table is None or "sheet" in assumptions or "encoding" in assumptions:
        return inferred
    # ASCII text does not prove UTF-8: a later export may contain the first non-ASCII character.
    is_ascii = metadata.encoding == "utf-8" and str([table.header, table.sample]).isascii()
    if metadata.encoding and not is_ascii:
        inferred["encoding"] = metadata.encoding
    if (date_format := DATE_FORMATS.get(metadata.date_order or "")) and "date_format" not in assumptions:
        inferred["date_format"] = date_format
    # If this export has no amount such as 1.710, a later one that does has changed its format, and raises a question.
    separator = _SEPARATOR_BY_DECIMAL_FORMAT.get(metadata.decimal_format)
    if separator and inspection.has_ambiguous_amounts and "decimal" not in assumptions:
        inferred["decimal"] = separator
    if mapping.rows == "line" and "rows" not in assumptions:
        inferred["rows"] = "line"

    omitted_roles = set(assumptions.get("columns", {}))
    if "amount_per" in assumptions:  # a run does not test the values of a configured amount for a nightly price
        omitted_roles.add("amount")
    if mapping.watched_flag_indices:  # a run does not watch flags if `cancelled` is configured
        omitted_roles.add("cancelled")
    inferred["columns"] = {
        role: [table.header[index] for index in indices] if len(indices) > 1 else table.header[indices[0]]
        for role, indices in mapping.columns.items()
        if role not in omitted_roles
    }
    return inferred


def _print_inspection(inspection: SourceInspection, assumptions: Answer) -> None:
    """Print the file's format, row counts, columns and statuses. Print nothing if no table could be opened."""
    if (table := inspection.table) is None:
        return
    file_format = "; ".join(f"{label} {value}" for label, value in inspection.metadata.to_labels().items())
    terminal.print_message(f"{table.name}: {file_format}.", "bold")
    if inspection.row_count:
        dates = inspection.date_range
        date_range = f"from {dates[0]} to {dates[-1]}" if dates else "with no date that can be parsed"
        terminal.print_message(
            f"{inspection.row_count:,} rows, {inspection.unreadable_row_count:,} of them unreadable, {date_range}."
        )
    terminal.print_message()
    _print_columns(table, inspection, assumptions)
    if inspection.status_counts:
        _print_statuses(inspection, assumptions)


def _print_columns(table: RawTable, inspection: SourceInspection, assumptions: Answer) -> None:
    """Print each named column's header, role and example values. An assumed role has a question mark."""
    role_by_index = {
        index: f"{role}?" if role in assumptions.get("columns", {}) else role
        for role, indices in inspection.mapping.columns.items()
        for index in indices
    }
    rows = (
        [header, role_by_index.get(index), _format_examples(table, index)]
        for index, header in enumerate(table.header)
        if header
    )
    terminal.print_table(["Column", "Read as", "Examples"], rows)


def _format_examples(table: RawTable, column_index: int) -> str:
    """Return up to _MAX_EXAMPLE_COUNT distinct, non-empty sample values of a column, joined by " · ".

    Each is truncated to _MAX_EXAMPLE_CHARACTERS. Non-ASCII values come first, because they reveal a wrong encoding.
    """
    distinct_values = dict.fromkeys(filter(None, (row[column_index].strip() for row in table.sample)))
    examples = sorted(distinct_values, key=str.isascii)[:_MAX_EXAMPLE_COUNT]
    return " · ".join(value[:_MAX_EXAMPLE_CHARACTERS] for value in examples)


def _print_statuses(inspection: SourceInspection, assumptions: Answer) -> None:
    """Print the _MAX_LISTED_STATUS_COUNT most frequent status words, with their booking status and row count.

    A word whose status is only assumed is shown as unknown.
    """
    assumed_words = assumptions["statuses"]["valid"] if "statuses" in assumptions else []
    status_by_word = {
        word: status for word, status in inspection.status_by_word.items() if status and word not in assumed_words
    }
    rows = (
        [word or "(empty)", status_by_word.get(word, "unknown"), f"{row_count:,}"]
        for word, row_count in inspection.status_counts.most_common(_MAX_LISTED_STATUS_COUNT)
    )
    terminal.print_table(["Status", "Means", ">Rows"], rows)


def _print_next_steps(config_path: Path, open_questions: list[Question]) -> None:
    """Print the path of the written config, each of `open_questions`, and the command that runs the config."""
    terminal.print_message(f"Wrote {config_path}.", "bold")
    for question in open_questions:
        terminal.print_message(f"{DECISION_MARKER} {' '.join(question.text.split())}", "yellow")
    instruction = (
        f"Resolve the lines marked {DECISION_MARKER.rstrip(':')} in it, then run" if open_questions else "Next"
    )
    terminal.print_message(f"{instruction}: hotel-rfm run {config_path}")
