"""Rendering of the YAML config that `hotel-rfm init` writes, with a comment for each open question."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from hotel_rfm.config import EXAMPLE_CONFIG_PATH
from hotel_rfm.config.questions import Answer, Question

DECISION_MARKER = "DECIDE:"
_MAX_COMMENT_LINE_CHARACTERS = 100
_MAX_VALUE_LINE_CHARACTERS = 10**6  # prevents PyYAML from wrapping a value
_SOURCE_INDENT = " " * 2
_COLUMNS_INDENT = " " * 4
_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def render_config(source_path: Path, source: Answer, questions: Sequence[Question], is_stale: bool) -> str:
    """Return the text of a config. The settings from `timezone` onwards are copied from the example config.

    Args:
        source_path: The value of `source.path`.
        source: The other settings of the `source` section.
        questions: The open questions. Each becomes a `DECIDE:` comment, followed by its commented-out answers.
        is_stale: Whether the export is over a year old, in which case `as_of` is set to `latest`.
    """
    lines = ["# Written by `hotel-rfm init`. Relative paths start at this file's directory.", "", "source:"]
    lines.append(_SOURCE_INDENT + _format_entry("path", source_path.as_posix()))
    lines += [_SOURCE_INDENT + _format_entry(key, value) for key, value in source.items() if key != "columns"]
    lines.append(f"{_SOURCE_INDENT}columns:   # role: header in the export")
    lines += [_COLUMNS_INDENT + _format_entry(role, header) for role, header in source.get("columns", {}).items()]
    lines += [*_render_column_question(question) for question in questions if _is_column_question(question)]
    lines += [*_render_source_question(question) for question in questions if not _is_column_question(question)]

    if is_stale:
        as_of_line = "as_of: latest   # this export is over a year old; leave it empty for today"
    else:
        as_of_line = "as_of:   # empty: today. Or `latest`, or a date"
    example_config = EXAMPLE_CONFIG_PATH.read_text(encoding="utf-8")
    return "\n".join([*lines, "", as_of_line, "", example_config[example_config.index("timezone:") :]])


def format_yaml_value(value: object) -> str:
    """Return `value` as flow-style YAML on one line. Line breaks and unprintable characters are escaped."""
    quote_style = None if str(value).isprintable() and "\\n" not in repr(value) else '"'
    yaml_list = yaml.safe_dump(
        [value],
        allow_unicode=True,
        default_flow_style=True,
        default_style=quote_style,
        sort_keys=False,
        width=_MAX_VALUE_LINE_CHARACTERS,
    )
    return yaml_list.strip()[1:-1]


def _is_column_question(question: Question) -> bool:
    """Return whether `question` concerns a role, and its answers set nothing but `source.columns`."""
    return question.role is not None and all(answer.keys() == {"columns"} for answer in question.answers)


def _render_column_question(question: Question) -> Iterator[str]:
    """Yield the comment lines for `question`, indented so that an uncommented answer is under `columns`.

    A question without answers gets the placeholder `ROLE: HEADER`.
    """
    yield _format_decision_comment(question.text, _COLUMNS_INDENT)
    prefix = f"{_COLUMNS_INDENT}# "
    if not question.answers:
        yield f"{prefix}{question.role}: HEADER"
    for answer in question.answers:
        for role, header in answer["columns"].items():
            yield prefix + _format_entry(role, header)


def _render_source_question(question: Question) -> Iterator[str]:
    """Yield the comment lines for `question`, indented so that an uncommented answer is under `source`."""
    yield _format_decision_comment(question.text, _SOURCE_INDENT)
    prefix = f"{_SOURCE_INDENT}# "
    for answer in question.answers:
        for key, value in answer.items():
            if key == "statuses":
                yield f"{prefix}statuses:"
                for status, words in answer["statuses"].items():
                    yield f"{prefix}  {_format_entry(status, words)}"
            elif key == "columns":
                for role, header in answer["columns"].items():
                    yield f"{prefix}  under columns, {_format_entry(role, header)}"
            else:
                yield prefix + _format_entry(key, value)


def _format_decision_comment(text: str, indent: str) -> str:
    """Return `text` as a wrapped `DECIDE:` comment. Control characters, which could end the comment, become spaces."""
    return textwrap.fill(
        _CONTROL_CHARACTER_PATTERN.sub(" ", f"{DECISION_MARKER} {text}"),
        _MAX_COMMENT_LINE_CHARACTERS,
        initial_indent=f"{indent}# ",
        subsequent_indent=f"{indent}#   ",
    )


def _format_entry(key: str, value: object) -> str:
    """Return `key: value` on one line, with `value` as flow-style YAML."""
    return f"{key}: {format_yaml_value(value)}"
