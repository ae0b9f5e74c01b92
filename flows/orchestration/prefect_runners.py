"""Runners that execute the pipeline's steps as Prefect tasks and, optionally, its partitions on Dask."""

import contextvars
import errno
import math
import os
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import batched
from pathlib import Path
from typing import Any, override

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
lazy from prefect_dask.task_runners import DaskTaskRunner

from hotel_rfm.config.errors import InputError, JobError, RunError, TransientError, redact_error
from hotel_rfm.config.settings import ExecutionSettings
from hotel_rfm.flows.runtime.runner import Runner, Step
from hotel_rfm.flows.runtime.workspace import find_disk_full_message

# Each task has overhead in Prefect, so partitions are batched into only enough tasks to balance the load.
_MAX_TASKS_PER_THREAD = 2
_LOCAL_CLUSTER_OPTIONS = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}


class PrefectRunner(Runner):
    """Runs each step as a Prefect task, which is retried on TransientError after each of `execution.retry_seconds`."""

    def __init__(self, execution: ExecutionSettings) -> None:
        super().__init__()
        self._retry_delays = execution.retry_seconds

    @override
    def _execute_step[Result](self, step: Step, function: Callable[[], Result]) -> Result:
        """Run `function` as a Prefect task named after `step`, with retries and redacted errors. Return its result."""
        result: Result = self._create_task(step.value)(function).pop_value()
        return result

    def _create_task(self, name: str) -> Task[[Callable[[], Any]], Any]:
        """Return a task that calls its one argument, and retries on TransientError. Hyphens replace `_` in `name`.

        The result is an `_OpaqueResult`, so Prefect cannot inspect, hash or store the guest data inside it.
        """
        return task(
            name=name.replace("_", "-"),
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(self._retry_delays),
            retry_delay_seconds=self._retry_delays,
            retry_condition_fn=_is_transient_failure,
        )(_run_task)


class DaskRunner(PrefectRunner):
    """A PrefectRunner that processes partitions as Prefect tasks on a Dask cluster. Create it inside the flow."""

    shares_memory = False

    def __init__(self, execution: ExecutionSettings, task_runner: DaskTaskRunner) -> None:
        super().__init__(execution)
        self._task_runner = task_runner
        # Prefect sends workers the context in which a task is submitted. A step's context references the entire job,
        # so tasks are submitted in the flow's.
        self._flow_context = contextvars.copy_context()

    @override
    def map_partitions[Partition, Result](
        self, function: Callable[[Partition], Result], partitions: Iterable[Partition]
    ) -> Iterator[Result]:
        """Run `function` on all `partitions` on the cluster, wait for them, and return the results in order.

        Dask reschedules the tasks of a worker that dies. An exception of `function` is redacted, and raised only after
        all tasks have finished.
        """
        partitions = list(partitions)
        batch_size = math.ceil(len(partitions) / self._get_max_task_count()) or 1
        batch_task = self._create_task(f"{self.current_step}_partitions")
        futures = [
            self._flow_context.run(
                self._task_runner.submit, batch_task, {"function": partial(_map_batch, function, batch)}
            )
            for batch in batched(partitions, batch_size, strict=False)
        ]
        # Wait for all tasks before raising, so that none is still writing when the temporary directory is deleted.
        for future in futures:
            future.wait()
        return (*future.result().pop_value() for future in futures)

    def _get_max_task_count(self) -> int:
        """Return _MAX_TASKS_PER_THREAD times the cluster's current thread count, which counts as at least 1."""
        client: Any = self._task_runner.client
        thread_count = int(sum(client.nthreads().values()))
        return _MAX_TASKS_PER_THREAD * max(thread_count, 1)


@contextmanager
def open_prefect_runner(execution: ExecutionSettings) -> Iterator[Runner]:
    """Yield a DaskRunner if `execution.dask` is `local` or a scheduler address, and otherwise a PrefectRunner.

    Raise InputError if `execution.dask` is set and prefect-dask is not installed.
    """
    if execution.dask is None:
        yield PrefectRunner(execution)
        return
    if not find_spec("prefect_dask"):
        raise InputError("execution.dask needs the `dask` extra. In a clone, run: pip install '.[dask]'")
    options: dict[str, Any] = (
        {"cluster_kwargs": dict(_LOCAL_CLUSTER_OPTIONS)} if execution.dask == "local" else {"address": execution.dask}
    )
    with DaskTaskRunner(**options) as task_runner:
        yield DaskRunner(execution, task_runner)


@contextmanager
def redact_exceptions() -> Iterator[None]:
    """Replace an exception whose message could quote guest data, because Prefect stores exception messages.

    JobError and OSError propagate unchanged. A library's disk-full error becomes OSError(ENOSPC), and any other
    exception becomes a RunError that gives only its type, file and line.
    """
    try:
        yield
    except JobError, OSError:
        raise
    except Exception as error:
        if find_disk_full_message(error):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from None
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise RunError(
            f"{redact_error(error)} It was raised in {Path(frame.filename).name}, line {frame.lineno}."
        ) from None


class _OpaqueResult[Value]:
    """A wrapper that hides a task's result from Prefect's inspection."""

    def __init__(self, value: Value) -> None:
        self._values = [value]

    def pop_value(self) -> Value:
        """Return the value and drop the reference to it, so that Prefect's task state does not keep it in memory.

        A second call raises IndexError.
        """
        return self._values.pop()


def _run_task[Result](function: Callable[[], Result]) -> _OpaqueResult[Result]:
    """Call `function`, hiding its result and redacting its exceptions. This is the body of every task."""
    with redact_exceptions():
        return _OpaqueResult(function())


def _map_batch[Partition, Result](function: Callable[[Partition], Result], batch: Iterable[Partition]) -> list[Result]:
    return [function(partition) for partition in batch]


def _is_transient_failure(task: object, task_run: object, state: State[Any]) -> bool:
    """Return whether the task failed with TransientError. The signature is that of Prefect's `retry_condition_fn`."""
    return isinstance(state.data, TransientError)
