"""The errors that end a run with a message instead of a traceback, and the redaction of guest data in them."""

import re
from collections.abc import Sequence

from hotel_rfm.config.questions import Answer, Question
from hotel_rfm.config.redaction import redact_passwords

_PRIVATE_START, _PRIVATE_END = "\ufdd0", "\ufdd1"  # Unicode noncharacters, reserved for internal use
_PRIVATE_PATTERN = re.compile(f"{_PRIVATE_START}(.*?){_PRIVATE_END}", re.DOTALL)


def mark_private(text: object) -> str:
    """Return `str(text)` wrapped in markers, so that `JobError` redacts it. Use it for any value read from the source.

    Markers that are already in `text` are removed.
    """
    return _PRIVATE_START + re.sub(f"[{_PRIVATE_START}{_PRIVATE_END}]", "", str(text)) + _PRIVATE_END


def reveal_private(message: str) -> str:
    """Return `message` with its private values shown and their markers removed. Passwords stay redacted."""
    return redact_passwords(_PRIVATE_PATTERN.sub(r"\1", message))


class JobError(Exception):
    """The base class of expected errors.

    `str(error)` has every `mark_private` value redacted, so it is safe for logs, alerts and Prefect. `error.in_full`
    includes those values, and is for the terminal.
    """

    def __init__(self, message: str) -> None:
        self.in_full = reveal_private(message)
        super().__init__(redact_passwords(_PRIVATE_PATTERN.sub("…", message)))


class InputError(JobError):
    """The settings or the input are invalid, so a retry cannot succeed. The exit status is 2."""


class AmbiguousInputError(InputError):
    """The source can be read in several ways. `question` has the settings that would each resolve the ambiguity."""

    def __init__(self, message: str, answers: Sequence[Answer] = ()) -> None:
        super().__init__(message)
        self.question = Question(self.in_full, list(answers))


class RunError(JobError):
    """The environment failed, as with a full disk or a denied write. The exit status is 1."""


class TransientError(RunError):
    """A temporary failure, such as a database that is down. Prefect retries the step."""


def redact_error(error: BaseException) -> str:
    """Return a description of any exception that is safe to store or send.

    A JobError gives its redacted message, with a hint if a value was redacted, and an OSError its message without URL
    passwords. Any other Exception gives only its type, because a library's message can quote a cell. Any other
    BaseException is described as an interruption.
    """
    if isinstance(error, JobError):
        hint = " To see the redacted values, run `hotel-rfm run` in a terminal." if error.in_full != str(error) else ""
        return f"{error}{hint}"
    if isinstance(error, OSError):
        return redact_passwords(str(error))
    if not isinstance(error, Exception):
        return "The run was interrupted."
    return f"An unexpected {type(error).__name__}. To see it, run `hotel-rfm run` in a terminal."
