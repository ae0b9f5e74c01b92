"""Questions about a source that only the user can answer, and the settings that answer them."""

from dataclasses import dataclass
from typing import Literal, TypedDict

lazy from hotel_rfm.config.roles import BookingStatus, Role

RATE_PLACEHOLDER = "RATE"  # the value in a suggested `rates` answer, which the user replaces with a number


class Answer(TypedDict, total=False):
    """A partial `source` section of the config, in the form that is written to YAML."""

    sheet: str
    encoding: str
    columns: dict[Role, str | list[str] | None]  # None states that the source has no such column
    identity: Literal["id", "name"]
    rows: Literal["booking", "line"]
    amount_per: Literal["booking", "night"]
    statuses: dict[BookingStatus, list[str]]
    date_format: str
    decimal: Literal[".", ","]
    file_order: Literal["name", "modified"]
    overlap: Literal["drop", "keep"]
    rates: dict[str, float | str]
    exclude: dict[str, list[str]]


@dataclass(frozen=True)
class Question:
    """An ambiguity in the source. A run stops on it; `init` prompts for it or writes it into the config."""

    text: str
    answers: list[Answer]  # the most likely first
    role: Role | None = None  # set if the question asks which column has this role
    requires_query: bool = False  # set if only `source.query`, and no single column, can answer it


def format_answer(answer: Answer) -> str:
    """Return an answer that sets one text value as a line of YAML, such as `decimal: ","`.

    The value is not escaped. Raise ValueError unless `answer` has exactly one key.
    """
    [(key, value)] = answer.items()
    return f'{key}: "{value}"'


def merge_answers(base: Answer, update: Answer) -> Answer:
    """Return a new answer with the settings of both arguments. On a conflict, `update` takes precedence.

    `columns`, `rates` and `exclude` are merged by key. In `statuses`, the word lists of each status are united.
    """
    merged = base | update
    if "columns" in base and "columns" in update:
        merged["columns"] = base["columns"] | update["columns"]
    if "rates" in base and "rates" in update:
        merged["rates"] = base["rates"] | update["rates"]
    if "exclude" in base and "exclude" in update:
        merged["exclude"] = base["exclude"] | update["exclude"]
    if "statuses" in base and "statuses" in update:
        merged["statuses"] = base["statuses"] | {
            status: list(dict.fromkeys(base["statuses"].get(status, []) + words))
            for status, words in update["statuses"].items()
        }
    return merged
