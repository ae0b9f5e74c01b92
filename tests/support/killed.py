"""Runs the command in a subprocess that kills itself at one stage of publishing: killed.py STAGE ARGUMENTS...

Stages are detected with `sys.monitoring`, so the product runs unpatched.
"""

import itertools
import os
import signal
import subprocess
import sys
from typing import NamedTuple

from hotel_rfm.flows.cli import main
from hotel_rfm.flows.storage.tables import TABLES


class Stage(NamedTuple):
    """The `call_number`th call that the product makes to `function_name`, from `caller_name` if that is set."""

    function_name: str
    call_number: int = 1
    caller_name: str | None = None


STAGES = {
    "first table": Stage("write_table"),
    "last table": Stage("write_table", len(TABLES)),
    "other formats": Stage("write_csv", 2),
    "report": Stage("render_report"),
    "manifest": Stage("write_manifest"),
    "renaming the run": Stage("rename"),
    "setting the current run": Stage("set_current_run"),
    "replacing the link": Stage("replace", caller_name="_try_link_current"),
    "before pruning": Stage("prune_runs"),
    "during pruning": Stage("retry_while_locked", 5, caller_name="delete_run"),
    "during PostgreSQL load": Stage("_replace_table", 6),
    "before PostgreSQL commit": Stage("commit"),
}
# These apply instead of "replacing the link" where `current` contains copies. With Parquet and CSV, each table has two
# files, all of which are checked for locks before the first is replaced.
COPY_STAGES = {"during copying": Stage("retry_while_locked", 3 * len(TABLES), caller_name="_copy_to_current")}
_KILLED_STATUS = signal.SIGTERM if sys.platform == "win32" else -signal.SIGKILL  # on Windows, every signal is fatal


def run_until_killed(stage_name, *arguments):
    """Run the command with `arguments` until it is killed at a stage. Fail the test if it never reaches that stage."""
    result = subprocess.run([sys.executable, __file__, stage_name, *arguments], capture_output=True, text=True)
    assert result.returncode == _KILLED_STATUS, f"the stage {stage_name!r} was never reached\n{result.stderr}"


def _install_kill_hook(stage):
    call_numbers = itertools.count(1)

    def check_call(code, _):
        if code.co_name != stage.function_name:
            return sys.monitoring.DISABLE  # later calls of this function have no overhead
        if not (caller := sys._getframe(1).f_back):
            return None
        is_product_call = "hotel_rfm" in caller.f_globals.get("__name__", "")
        is_match = is_product_call and stage.caller_name in (None, caller.f_code.co_name)
        if is_match and next(call_numbers) == stage.call_number:
            os.kill(os.getpid(), abs(_KILLED_STATUS))
        return None

    tool_id, event = sys.monitoring.DEBUGGER_ID, sys.monitoring.events.PY_START
    sys.monitoring.use_tool_id(tool_id, "kill hook")
    sys.monitoring.register_callback(tool_id, event, check_call)
    sys.monitoring.set_events(tool_id, event)


if __name__ == "__main__":
    import hotel_rfm.flows.pipeline  # noqa: F401  (so that calls made by imports are not counted)

    _install_kill_hook((STAGES | COPY_STAGES)[sys.argv[1]])
    sys.exit(main(sys.argv[2:]))
