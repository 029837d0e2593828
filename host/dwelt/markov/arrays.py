"""The array types that kernels take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Indices = NDArray[np.unsignedinteger[Any]]  # Unsigned, so that numba emits no test for negative ones.
Marks = NDArray[np.uint8]
