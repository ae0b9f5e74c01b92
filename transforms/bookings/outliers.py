"""Detection of implausibly large amounts, such as a phone number in the amount column."""

from decimal import Decimal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hotel_rfm.transforms.money import MONEY_UNITS

AmountHistogram = NDArray[np.int64]  # shape (_BIN_COUNT,); bin i counts the absolute amounts with a bit length of i

_AMOUNT_BITS = 64
_BIN_COUNT = _AMOUNT_BITS + 1
_BIN_MIDPOINT_RATIO = 0.75  # a bin's midpoint, relative to its upper bound
_REFERENCE_QUANTILE = 0.9
_HARD_LIMIT_RATIO = 100_000  # relative to the reference quantile
_SOFT_LIMIT_RATIO = 1000  # relative to the reference quantile
_SOFT_LIMIT_TOTAL_DIVISOR = 10
_MIN_AMOUNT_COUNT_FOR_HARD_LIMIT = 5
_MIN_AMOUNT_COUNT_FOR_SOFT_LIMIT = 20


def compute_amount_histogram(rows: pl.DataFrame) -> AmountHistogram:
    """Return the histogram of `amount`. Zero and null amounts, and rows that cannot count, go into bin 0.

    The histograms of several batches can be summed in any order.
    """
    bit_lengths = _AMOUNT_BITS - rows["amount"].abs().bitwise_leading_zeros()
    return np.bincount((bit_lengths * rows["outcome"].is_null()).fill_null(0).to_numpy(), minlength=_BIN_COUNT)


def find_max_plausible_amount(histogram: AmountHistogram, configured_limit: Decimal | None) -> int | None:
    """Return the largest plausible absolute amount in money units, or None if no amount can exceed it.

    `configured_limit` (`source.max_amount`) takes precedence. Otherwise an amount is implausible above the hard limit,
    100,000 times the 90th percentile, or above the soft limit: both 1,000 times that percentile and a tenth of the
    total of the other amounts. The second condition admits a large group booking. The hard limit requires 5 amounts and
    the soft limit 20. The percentile is rounded up to a power of 2, and the total is estimated from the bins.
    """
    bin_counts, upper_bounds = histogram[1:], 2.0 ** np.arange(1, _BIN_COUNT)
    amount_count = bin_counts.sum()
    if configured_limit:
        limit = float(configured_limit * MONEY_UNITS)
    elif amount_count >= _MIN_AMOUNT_COUNT_FOR_HARD_LIMIT:
        reference_amount = upper_bounds[np.searchsorted(bin_counts.cumsum(), int(_REFERENCE_QUANTILE * amount_count))]
        limit = _HARD_LIMIT_RATIO * reference_amount
        if amount_count >= _MIN_AMOUNT_COUNT_FOR_SOFT_LIMIT:
            outlier_threshold = _SOFT_LIMIT_RATIO * reference_amount
            inlier_bounds = np.where(upper_bounds <= outlier_threshold, upper_bounds, 0)
            inlier_total = _BIN_MIDPOINT_RATIO * float(bin_counts @ inlier_bounds)
            limit = min(limit, max(outlier_threshold, inlier_total / _SOFT_LIMIT_TOTAL_DIVISOR))
    else:
        return None
    return int(limit) if bin_counts[upper_bounds > limit].any() else None
