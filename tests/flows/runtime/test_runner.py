"""The contract of `Runner.map_partitions`, in threads and on simulated workers. test_prefect.py uses a real cluster."""

import cloudpickle
import pytest

from hotel_rfm.config.errors import InputError
from hotel_rfm.flows.job import plan_job
from hotel_rfm.flows.pipeline import run_job
from hotel_rfm.flows.runtime.runner import Runner, Step
from support.chain import create_chain_hotel
from support.hotel import HEADER, assert_same_tables


class PicklingRunner(Runner):
    """Simulates Dask workers by pickling each function, partition and result."""

    shares_memory = False

    def __init__(self):
        super().__init__()
        self.messages = []  # (step, pickled function and partition)

    def map_partitions(self, function, partitions):
        for partition in partitions:
            message = cloudpickle.dumps((function, partition))
            self.messages.append((self.current_step, message))
            function_copy, partition_copy = cloudpickle.loads(message)
            yield cloudpickle.loads(cloudpickle.dumps(function_copy(partition_copy)))

    def count_messages(self, step, substring):
        return sum(substring in message for message_step, message in self.messages if message_step == step)


@pytest.fixture
def threaded_runner():
    runner = Runner()
    runner.partition_concurrency = 2
    return runner


def test_map_partitions_yields_in_order_with_bounded_read_ahead(threaded_runner):
    partitions = iter(range(100))
    results = threaded_runner.map_partitions(str, partitions)
    assert [next(results), next(results)] == ["0", "1"]
    assert next(partitions) == 2 + threaded_runner.partition_concurrency


@pytest.mark.parametrize("error_type", [ValueError, KeyboardInterrupt])
def test_map_partitions_skips_remaining_partitions_after_exception(threaded_runner, error_type):
    def raise_error(partition):
        raise error_type

    partitions = iter(range(100))
    with pytest.raises(error_type):
        list(threaded_runner.map_partitions(raise_error, partitions))
    assert next(partitions) == 1 + threaded_runner.partition_concurrency


def test_workers_read_files_and_write_tables_without_receiving_passwords(tmp_path):
    expected = create_chain_hotel(tmp_path / "local").run().read_tables()
    hotel, runner = create_chain_hotel(tmp_path / "distributed", partitions=2), PicklingRunner()
    run_job(plan_job(hotel.configure(alerts={"urls": ["json://me:s3cret@127.0.0.1:1"]}).config), runner)
    assert_same_tables(expected, hotel.read_tables())
    assert runner.count_messages(Step.EXTRACT_ROWS, b"FileShard") == 2
    assert runner.count_messages(Step.WRITE_TABLES, b"RunDirectory") == 3
    assert not any(b"s3cret" in message for _, message in runner.messages)


@pytest.mark.parametrize(
    "second_file", [HEADER + "2,b,2025-01-01,2025-01-02,5,odd\n", "guest_id,check_out,amount\nb,2025-01-02,5\n"]
)
def test_sharded_extraction_raises_same_error_as_single_reader(hotel, second_file):
    hotel.write_export(HEADER + "1,a,2025-01-01,2025-01-02,5,ok\n", "1.csv").write_export(second_file, "2.csv")
    with pytest.raises(InputError) as raised:
        run_job(plan_job(hotel.config), PicklingRunner())
    assert raised.value.in_full in hotel.run_expecting_error()
