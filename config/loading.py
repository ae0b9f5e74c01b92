"""Loads settings from a YAML file and a command's overrides, and turns validation errors into messages with a fix."""

import difflib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from hotel_rfm.config import CONFIG_SUFFIXES
from hotel_rfm.config.errors import InputError, mark_private
from hotel_rfm.config.settings import FailureReporting, Settings, SettingsSection

MAX_CONFIG_BYTES = 2_000_000
_MAX_NESTING_DEPTH = 3
_KEY_ALIASES = {"clustering.ξ": "xi"}
_TRAILING_HASH_PATTERN = re.compile(r" # *[\r\n\0]")  # as in `guest_id: Guest #`
_GUEST_DATA_KEYS = ("source.exclude", "source.include", "audiences", "rfm.accounts", "rfm.not_accounts")
_SECRET_KEYS = ("source.url", "source.query", "output.postgres", "alerts")


def load_settings(path: Path, overrides: Mapping[str, object] | None = None) -> Settings:
    """Return the settings of the .yaml or .yml config at `path`, or the defaults with any other `path` as the source.

    `overrides` has dotted keys, such as "clustering.k"; a value of None overrides nothing. Raise one InputError if the
    config cannot be read or parsed, or with the line and the fix for each invalid setting.
    """
    if path.suffix.lower() in CONFIG_SUFFIXES:
        content, line_by_key = _read_config(path)
        base_directory = path.absolute().parent
    else:
        content, line_by_key = {"source": {"path": str(path)}}, {}
        base_directory = Path.cwd()
    for key, value in (overrides or {}).items():
        if value is None:
            continue
        section, _, name = key.rpartition(".")
        if section and content.get(section) is None:
            content[section] = {}
        if isinstance(target := content[section] if section else content, dict):
            target[name] = value
            line_by_key.pop(key, None)
    try:
        return Settings.model_validate(content, context={"base_directory": base_directory})
    except ValidationError as validation_error:
        raise InputError(
            "\n".join(_format_validation_error(error, path, line_by_key) for error in validation_error.errors())
        ) from None


def load_failure_reporting(path: Path) -> FailureReporting | None:
    """Return only the output directory and the alert URLs of a config, or None if even those are invalid."""
    try:
        content, _ = _read_config(path)
        reporting = {"output": (content.get("output") or {}).get("path"), "alerts": content.get("alerts")}
        return FailureReporting.model_validate(reporting, context={"base_directory": path.absolute().parent})
    except InputError, ValidationError, AttributeError:
        return None


def _read_config(path: Path) -> tuple[dict[str, Any], dict[str, int]]:
    """Return the config's unvalidated content, and the line number of each dotted key.

    Raise InputError if the file is unreadable, exceeds MAX_CONFIG_BYTES, is not a YAML mapping, or is rejected by
    `_convert_node`.
    """
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_CONFIG_BYTES:,} bytes for a config. Check the path.")
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise InputError(f"Cannot read the config {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        # PyYAML's own message quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: not valid YAML ({error.problem}). Indent with spaces, and put "
            "'single quotes' around a value that has \\, : or # in it or starts with %, * or a comma."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} contains no settings. It needs at least `source:` with a `path:` under it.")
    line_by_key: dict[str, int] = {}
    return _convert_node(root, "", path, line_by_key), line_by_key


def _convert_node(node: yaml.Node, key: str, path: Path, line_by_key: dict[str, int], depth: int = 0) -> Any:
    """Convert a YAML node to dicts, lists and text, and record each key's line in `line_by_key`.

    Scalars stay text for the schema to convert, because YAML would read `007` as 7 and `no` as false.
    An unquoted empty scalar, `~` or `null` becomes None. Raise InputError for a duplicate key, for nesting beyond
    _MAX_NESTING_DEPTH, or for an unquoted `source` value that is followed by a bare `#`.
    """
    if isinstance(node, yaml.ScalarNode):
        trailing_hash = _TRAILING_HASH_PATTERN.match(node.end_mark.buffer or "", node.end_mark.pointer or 0)
        if trailing_hash and node.style is None and node.value and key.startswith("source."):
            raise InputError(
                f"{path}, line {node.end_mark.line + 1}: YAML takes the # that ends {key} for a comment. Put "
                "'single quotes' around the value, or remove the #."
            )
        return None if node.style is None and node.value in ("", "~", "null") else node.value
    if depth > _MAX_NESTING_DEPTH:
        raise InputError(f"{path}, line {node.start_mark.line + 1}: {key} is nested deeper than any setting.")
    if isinstance(node, yaml.SequenceNode):
        return [_convert_node(item, key, path, line_by_key, depth + 1) for item in node.value]
    mapping = {}
    for name_node, value in node.value:
        name, line = str(name_node.value).strip(), name_node.start_mark.line + 1
        name = _KEY_ALIASES.get(f"{key}.{name}", name)
        dotted_key = f"{key}.{name}" if key else name
        if name in mapping:
            raise InputError(
                f"{path}, line {line}: {dotted_key} is already set on line {line_by_key[dotted_key]}. Keep one."
            )
        line_by_key[dotted_key] = line
        mapping[name] = _convert_node(value, dotted_key, path, line_by_key, depth + 1)
    return mapping


def _format_validation_error(error: ErrorDetails, path: Path, line_by_key: dict[str, int]) -> str:
    """Return one line with the location, the setting, its value (unless it is a secret) and the fix.

    A value that can contain guest data is wrapped by `mark_private`. A missing, unknown or malformed key has no value.
    """
    key = ".".join(part for part in error["loc"] if isinstance(part, str) and part != "[key]")
    location = f"{path}, line {line_by_key[key]}: " if key in line_by_key else ""
    if error["type"] == "missing":
        section = key.rpartition(".")[0]
        fix = f"Add it under {section}" if section else "Add it, with `path:` under it, or run `hotel-rfm init FILE`"
        return f"{path}: {key} is required. {fix}."
    if error["type"] == "extra_forbidden":
        return f"{location}{key} is not a setting. {_suggest_setting(key)}"
    if error["type"] in ("model_type", "dict_type"):
        return f"{location}{key} needs `key: value` lines indented under it, with a space after each colon."
    if error["input"] is None:
        return f"{location}{key} has no value. Inside {{…}} a comma ends an entry, so write 1.05 and not 1,05."
    fix = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if key == "source" or key.startswith(_SECRET_KEYS):
        return f"{location}{key}: {fix}."
    value = str(error["input"]).replace("'", "") if isinstance(error["input"], list | dict) else error["input"]
    return f"{location}{key} is {mark_private(value) if key.startswith(_GUEST_DATA_KEYS) else value}: {fix}."


def _suggest_setting(key: str) -> str:
    """Return a hint for an unknown dotted key: its proper section, a close match, or the valid keys."""
    sections = dict(_iter_sections(Settings))
    section, _, name = key.rpartition(".")
    sibling_names = list(sections.get(section, Settings).model_fields)
    if parent_keys := [parent_key for parent_key, schema in sections.items() if name in schema.model_fields]:
        return f"It belongs {f'under {parent_keys[0]}' if parent_keys[0] else 'at the top level'}."
    if close_matches := difflib.get_close_matches(name.lower(), sibling_names, 1):
        return f"Did you mean {close_matches[0]}?"
    return f"The settings there are {', '.join(sibling_names)}."


def _iter_sections(schema: type[SettingsSection], key: str = "") -> Iterator[tuple[str, type[SettingsSection]]]:
    """Yield `schema` and every section nested in it, each with its dotted key."""
    yield key, schema
    for name, field in schema.model_fields.items():
        for member_type in (field.annotation, *get_args(field.annotation)):  # an optional section is a union with None
            if isinstance(member_type, type) and issubclass(member_type, SettingsSection):
                yield from _iter_sections(member_type, f"{key}.{name}" if key else name)
