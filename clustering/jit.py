"""The numba decorators, array types and typed constants that the kernels are compiled with.

Kernels do not validate their arguments. They cast indices to `np.uint64` in hot loops, because numba checks every
signed index for negative wraparound, which prevents vectorization.
"""

import logging
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from hotel_rfm.clustering.kernel_cache import create_cached_dispatcher

Float64Array = NDArray[np.float64]
Int64Array = NDArray[np.int64]
Int32Array = NDArray[np.int32]

# Arguments for calls between kernels. numba would compile an extra specialization of the callee for a Python literal.
INT64_ZERO = cast(int, np.int64(0))
INT64_ONE = cast(int, np.int64(1))
NUMPY_TRUE = cast(bool, np.True_)

# The overhead of a loop over 3 features exceeds its work. For d = 3, the hottest inline functions receive this
# constant instead of the runtime feature count, so that LLVM generates an unrolled copy of them.
UNROLLED_FEATURE_COUNT = cast(int, np.int64(3))


def jit_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Decorate `function` as a kernel: compiled on its first call, cached on disk and run without the GIL."""
    return cast(Function, create_cached_dispatcher(function, nogil=True, error_model="numpy"))


def jit_inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Decorate `function` so that it is inlined into the kernels that call it, which removes the call overhead."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))


class _CompilationListener(event.Listener):  # type: ignore[misc]
    """Log one warning per process when numba starts to compile a function of this package."""

    has_logged = False

    def on_start(self, compile_event: Any) -> None:
        """Log a warning if this is the first compilation of a function of this package."""
        if not self.has_logged and compile_event.data["dispatcher"].__module__.startswith(__package__):
            self.has_logged = True
            logging.getLogger(__package__).warning("Compiling the k-means kernels. Later runs skip this.")

    def on_end(self, compile_event: Any) -> None:
        """Do nothing. `event.Listener` requires this method."""
        pass


event.register("numba:compile", _CompilationListener())
