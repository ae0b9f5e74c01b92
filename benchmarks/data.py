"""Generates the synthetic inputs, and caches them in DATA_DIRECTORY."""

import os
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import yaml
from numpy.typing import NDArray

from hotel_rfm.flows.operations.synthetic_data import generate_bookings

DATA_DIRECTORY = Path(os.environ.get("HOTEL_RFM_BENCH_DATA", Path(__file__).with_name("data"))).absolute()
AS_OF = date(2025, 12, 31)
# How often returning guests return: about 2.2 bookings a guest at a hotel, and 3.7 in a chain.
LOYALTY_BY_SHAPE = {"hotel": 2.0, "chain": 7.0, "long ids": 4.0}
_CHUNK_ROW_COUNT = 10_000_000
_DAILY_FILE_COUNT = 1885


def generate_shaped_bookings(count: int, shape: str = "hotel", seed: int = 1) -> pl.DataFrame:
    """Return `count` synthetic bookings. The shape `long ids` has 32-character random ids and shuffled rows."""
    frame = generate_bookings(count, AS_OF, seed, LOYALTY_BY_SHAPE[shape])
    if shape != "long ids":
        return frame
    ids = pl.col("booking_id", "guest_id")
    halves = [ids.hash(salt).cast(pl.String).str.tail(16).str.zfill(16) for salt in (1, 2)]
    return frame.with_columns(halves[0] + halves[1]).sample(fraction=1, shuffle=True, seed=seed)


def write_bookings_file(count: int, shape: str = "hotel") -> Path:
    """Return the path of a CSV file of `count` bookings, and write it if it is not cached."""
    path = DATA_DIRECTORY / f"{shape.replace(' ', '-')}-{count}.csv"
    if not path.exists():
        DATA_DIRECTORY.mkdir(parents=True, exist_ok=True)
        temp_path = path.with_suffix(".tmp")
        with temp_path.open("wb") as file:
            for chunk_index, start in enumerate(range(0, count, _CHUNK_ROW_COUNT)):
                frame = generate_shaped_bookings(min(_CHUNK_ROW_COUNT, count - start), shape, seed=chunk_index + 1)
                if chunk_index:
                    frame = frame.with_columns(pl.col("booking_id", "guest_id") + f"-{chunk_index}")
                frame.write_csv(file, include_header=not chunk_index)
        temp_path.replace(path)
    return path


def write_daily_files(count: int) -> Path:
    """Return the glob pattern of 1,885 daily files with `count` bookings, and write them if they are not cached."""
    directory = DATA_DIRECTORY / f"daily-{count}"
    if not directory.exists():
        directory.mkdir(parents=True)
        for (day,), rows in generate_shaped_bookings(count).group_by(
            pl.int_range(pl.len()) * _DAILY_FILE_COUNT // count
        ):
            rows.write_csv(directory / f"{day:04}.csv")
    return directory / "*.csv"


def write_config(name: str, source: Path | dict[str, object], **sections: dict[str, object]) -> Path:
    """Write NAME.yaml and return its path. Its output directory is NAME, and its default format is Parquet only."""
    settings = {
        "source": {"path": str(source)} if isinstance(source, Path) else source,
        "as_of": str(AS_OF),
        **sections,
        "output": {"path": name, "formats": ["parquet"], "keep_runs": 1, **sections.get("output", {})},
    }
    path = DATA_DIRECTORY / f"{name}.yaml"
    path.write_text(yaml.safe_dump(settings))
    return path


def scale_features(
    recency: NDArray[np.number], frequency: NDArray[np.number], money: NDArray[np.number]
) -> NDArray[np.float64]:
    """Return the standardized features (n, 3) that `clustering.features: scaled` would cluster."""
    floor = np.percentile(money[money > 0], 1)
    unscaled = np.column_stack([np.minimum(recency, 730), np.log(frequency), np.log(np.maximum(money, floor))])
    return (unscaled - unscaled.mean(axis=0)) / unscaled.std(axis=0)


def generate_guest_points(count: int, shape: str = "hotel", seed: int = 1) -> NDArray[np.float64]:
    """Return the scaled R, F and M (count, 3) of synthetic guests."""
    stays = generate_shaped_bookings(int(count * (2.7 if shape == "hotel" else 4.6)), shape, seed)
    guests = (
        stays.filter(status="checked_out")
        .group_by("guest_id", maintain_order=True)
        .agg((AS_OF - pl.max("check_out")).dt.total_days(), pl.len(), pl.col("amount").cast(pl.Float64).sum())
        .sample(count, shuffle=True, seed=seed)
    )
    return scale_features(*(column.to_numpy() for column in guests.drop("guest_id")))
