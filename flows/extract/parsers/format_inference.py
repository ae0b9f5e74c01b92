"""Inference of which of two formats each file uses, such as day-first or month-first dates.

A parser computes each value under both formats. A value that only one format can parse is evidence for that format,
and the inferred format applies to the entire file.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from hotel_rfm.config.errors import mark_private
from hotel_rfm.config.questions import Answer, format_answer
from hotel_rfm.flows.extract.parsers.row_locations import RowLocations
from hotel_rfm.transforms.dictionary_encoding import DictionaryColumn

# Fewer distinct values than this that contradict a setting are typing errors, not another format.
_MIN_OVERRIDE_VALUE_COUNT = 3

# The types of evidence. The first two are also the indices of their formats.
_ONLY_FIRST = 0  # only the first format parses the value
_ONLY_SECOND = 1
_AMBIGUOUS = 2  # both formats parse it, with different results
_UNINFORMATIVE = 3  # both give the same result, or neither parses it


@dataclass(frozen=True)
class CellExample:
    """A cell to quote in an error message."""

    file_index: int  # into the table's `files`
    line_number: int
    text: str


class AmbiguousFormatError(Exception):
    """A file's format cannot be inferred. `example` shows the problem, and any one of `answers` resolves it."""

    def __init__(self, example: CellExample, problem: str, answers: list[Answer]) -> None:
        fix = f" Under source, set `{'` or `'.join(map(format_answer, answers))}`." if answers else ""
        super().__init__(f"{problem}.{fix}")
        self.example, self.answers = example, answers


@dataclass(frozen=True)
class CandidateColumn:
    """One column of a batch, parsed under both formats.

    `candidates` has a row for each of `encoded.values`. Its columns include `text`, and one named after each format
    with the parsed value, or null.
    """

    locations: RowLocations
    encoded: DictionaryColumn
    candidates: pl.DataFrame

    def find_first_occurrences(self, mask: pl.Series | None = None) -> pl.DataFrame:
        """Return the first row of each dictionary entry in each file, among the rows that `mask` marks, or all rows.

        The result has `file`, `line`, `code` and the columns of `candidates`.
        """
        rows = pl.DataFrame(
            {"file": self.locations.file_indices, "line": self.locations.line_numbers, "code": self.encoded.codes}
        )
        if mask is not None:
            rows = rows.filter(mask)
        rows = rows.unique(["file", "code"], keep="first", maintain_order=True)
        return rows.hstack(self.candidates[rows["code"]])


class FormatInference:
    """Infers a format for each file of one table, as its batches are parsed.

    Args:
        answer_by_format: The names of the two formats, each with the setting that selects it.
        configured_format: The format that the settings select, if any.
        file_count: The number of files in the table.
        parse_full_table: Reads the table again from its start. Called at most once, if the rows so far do not decide.
    """

    def __init__(
        self,
        answer_by_format: dict[str, Answer],
        configured_format: str | None,
        file_count: int,
        parse_full_table: Callable[[], Iterable[CandidateColumn]],
    ) -> None:
        first_format, second_format = answer_by_format
        self.formats, self.configured_format = (first_format, second_format), configured_format
        self.format_by_file: list[str | None] = [None] * file_count  # None until a value depends on the format
        self._answers, self._parse_full_table = list(answer_by_format.values()), parse_full_table
        self._evidence = _FormatEvidence(self.formats, file_count)

    def update_formats(self, columns: Iterable[CandidateColumn]) -> None:
        """Update `format_by_file` from the required rows of `columns`.

        With no configured format, raise AmbiguousFormatError if a file has evidence for both formats, or has ambiguous
        values and no evidence for either.
        """
        for file_index in sorted({*self._evidence.add_column(column) for column in columns}):
            self.format_by_file[file_index] = (
                self._resolve_configured_format(file_index, self.configured_format)
                if self.configured_format
                else self._infer_format(file_index)
            )

    def select_values(self, file_indices: pl.Series, parse_as: Callable[[str], pl.Series]) -> pl.Series:
        """Return each row's element of `parse_as(format_name)`, for the format of that row's file.

        A file with no format yet takes the configured one, or else the first. Its required rows are equal under both.
        """
        first_format, second_format = self.formats
        uses_first = self.has_format(file_indices, first_format) | (
            self.has_format(file_indices, None) & (self.configured_format != second_format)
        )
        if uses_first.all() or not uses_first.any():
            return parse_as(first_format if uses_first.any() else second_format)
        return parse_as(first_format).zip_with(uses_first, parse_as(second_format))

    def has_format(self, file_indices: pl.Series, format_name: str | None) -> pl.Series:
        """Return a mask of the rows whose file has the format `format_name`, or has no format yet if that is None."""
        matches = pl.Series([file_format == format_name for file_format in self.format_by_file])
        return matches.gather(file_indices) if len(matches) > 1 else matches.new_from_index(0, len(file_indices))

    @cached_property
    def _full_table_evidence(self) -> _FormatEvidence:
        """The evidence from all rows of the table. The first access reads the table again."""
        evidence = _FormatEvidence(self.formats, len(self.format_by_file))
        for column in self._parse_full_table():
            evidence.add_column(column)
        return evidence

    def _resolve_configured_format(self, file_index: int, configured_format: str) -> str:
        """Return `configured_format`, unless no value of the file supports it and several support the other format.

        Several means `_MIN_OVERRIDE_VALUE_COUNT` distinct values, and the other format is then returned. A file keeps
        the format that it already has. This may read the full table.
        """
        if resolved_format := self.format_by_file[file_index]:
            return resolved_format
        configured_index = self.formats.index(configured_format)
        other_index = 1 - configured_index
        if self._evidence.examples[file_index][configured_index]:
            return configured_format
        examples = self._full_table_evidence.examples[file_index]
        is_overridden = not examples[configured_index] and len(examples[other_index]) >= _MIN_OVERRIDE_VALUE_COUNT
        return self.formats[other_index] if is_overridden else configured_format

    def _infer_format(self, file_index: int) -> str:
        """Return the only format for which the file has evidence, reading the full table if there is none so far.

        Raise AmbiguousFormatError if it has evidence for both formats, or for neither.
        """
        first_examples, second_examples, ambiguous_examples = self._evidence.examples[file_index]
        if not (first_examples or second_examples):
            first_examples, second_examples, _ = self._full_table_evidence.examples[file_index]
        if first_examples and second_examples:
            raise self._build_conflict_error(first_examples, second_examples)
        if not (first_examples or second_examples):
            example = ambiguous_examples[0]
            problem = (
                f"{mark_private(example.text)} could be {' or '.join(self.formats)}, "
                "and no other value in the file shows which"
            )
            raise AmbiguousFormatError(example, problem, self._answers)
        return self.formats[_ONLY_FIRST if first_examples else _ONLY_SECOND]

    def _build_conflict_error(
        self, first_examples: list[CellExample], second_examples: list[CellExample]
    ) -> AmbiguousFormatError:
        """Return an error located at the format with fewer examples or, in a tie, at the one that appears later."""
        examples_by_format = dict(zip(self.formats, (first_examples, second_examples), strict=True))
        minority_format, majority_format = sorted(
            self.formats, key=lambda name: (len(examples_by_format[name]), -examples_by_format[name][0].line_number)
        )
        minority, majority = examples_by_format[minority_format][0], examples_by_format[majority_format][0]
        problem = (
            f"{mark_private(minority.text)} is {minority_format}, "
            f"but {mark_private(majority.text)} is {majority_format}"
        )
        return AmbiguousFormatError(minority, problem, self._answers)


class _FormatEvidence:
    """The first few distinct values of each type of evidence, for each file."""

    def __init__(self, formats: tuple[str, str], file_count: int) -> None:
        self._formats = formats
        # Shape (file count, evidence type count): whether no more examples are needed.
        self._is_complete = np.zeros((file_count, _UNINFORMATIVE + 1), bool)
        self._is_complete[:, _UNINFORMATIVE] = True
        # By file index, then by evidence type.
        self.examples: dict[int, list[list[CellExample]]] = defaultdict(lambda: [[], [], []])

    def add_column(self, column: CandidateColumn) -> set[int]:
        """Collect examples from the required rows of `column`, and return the indices of the files that gave any.

        A file and evidence type that already has `_MIN_OVERRIDE_VALUE_COUNT` examples is skipped.
        """
        first_value, second_value = (pl.col(name) for name in self._formats)
        candidates = column.candidates.with_columns(
            evidence_type=pl.when(first_value != second_value)
            .then(_AMBIGUOUS)
            .when(first_value.is_null() == second_value.is_null())
            .then(_UNINFORMATIVE)
            .when(second_value.is_null())
            .then(_ONLY_FIRST)
            .otherwise(_ONLY_SECOND)
        )
        if (candidates["evidence_type"] == _UNINFORMATIVE).all():
            return set()
        evidence_types = column.encoded.expand(candidates["evidence_type"])
        is_redundant = self._is_complete[column.locations.file_indices.to_numpy(), evidence_types.to_numpy()]
        new_examples = (
            replace(column, candidates=candidates)
            .find_first_occurrences(column.locations.is_required & pl.Series(~is_redundant))
            .unique(["file", "text"], keep="first", maintain_order=True)
            .group_by("file", "evidence_type", maintain_order=True)
            .head(_MIN_OVERRIDE_VALUE_COUNT)
            .select("file", "evidence_type", "line", "text")
        )
        for file_index, evidence_type, line_number, text in new_examples.iter_rows():
            examples = self.examples[file_index][evidence_type]
            if all(example.text != text for example in examples):
                examples.append(CellExample(file_index, line_number, text))
            self._is_complete[file_index, evidence_type] = len(examples) >= _MIN_OVERRIDE_VALUE_COUNT
        return set(new_examples["file"])
