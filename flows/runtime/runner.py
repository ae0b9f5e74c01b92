"""The pipeline's step names, and the runner that executes steps and partitions in this process."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum

logger = logging.getLogger("hotel_rfm")


class Step(StrEnum):
    """The pipeline's steps, in order.

    The values are public: they name the Prefect tasks, the keys of `seconds` in run.json and the `runs.seconds_*`
    columns.
    """

    EXTRACT_ROWS = "extract_rows"
    RESOLVE_BOOKINGS = "resolve_bookings"
    COMPARE_BOOKINGS = "compare_bookings"
    VALIDATE_BOOKINGS = "check_the_past"
    CARRY_OVER_GUESTS = "carry_over_guests"
    FIT_FORECAST = "fit_forecast"
    MEASURE_RFM = "measure_rfm"
    CLUSTER_GUESTS = "cluster_guests"
    TRACK_TRANSITIONS = "track_moves"
    WRITE_TABLES = "write_tables"
    WRITE_FORMATS = "write_formats"
    WRITE_REPORT = "write_report"
    PUBLISH_DIRECTORY = "publish_folder"
    PUBLISH_POSTGRES = "publish_postgres"


class Runner:
    """Runs steps in the calling thread and partitions in a thread pool. `orchestration` subclasses it for Prefect.

    Attributes:
        shares_memory: Whether `map_partitions` runs its function in this process, so that nothing is pickled.
        seconds_by_step: The total wall time of each step that has completed, keyed by the value of its `Step`.
        current_step: The value of the `Step` that started last.
        partition_concurrency: The number of threads of `map_partitions`. `open_workspace` sets it from the budget.
    """

    shares_memory = True

    def __init__(self) -> None:
        self.seconds_by_step: dict[str, float] = defaultdict(float)
        self.current_step = ""
        self.partition_concurrency = 1

    def run_step[**Parameters, Result](
        self, step: Step, function: Callable[Parameters, Result], *args: Parameters.args, **kwargs: Parameters.kwargs
    ) -> Result:
        """Return `function(*args, **kwargs)`, logging the start of `step` and recording its duration.

        The step becomes `current_step`. Its duration is added to `seconds_by_step` only if `function` returns.
        """
        logger.info(step.value.replace("_", " ").capitalize())
        self.current_step = step.value
        start_time = time.perf_counter()
        result = self._execute_step(step, lambda: function(*args, **kwargs))
        self.seconds_by_step[step.value] += time.perf_counter() - start_time
        return result

    def map_partitions[Partition, Result](
        self, function: Callable[[Partition], Result], partitions: Iterable[Partition]
    ) -> Iterator[Result]:
        """Yield `function(partition)` for each of `partitions`, in order.

        At most `partition_concurrency + 1` partitions are submitted but not yet yielded, which bounds memory. An
        exception or an interrupt waits only for the calls that are already running.
        """
        with ThreadPoolExecutor(self.partition_concurrency) as executor:
            yield from executor.map(function, partitions, buffersize=self.partition_concurrency)

    def _execute_step[Result](self, step: Step, function: Callable[[], Result]) -> Result:
        """Return `function()`. Subclasses override this to run it as a task."""
        return function()
