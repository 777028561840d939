"""Names for the kinds of array that the simulators pass around."""

from typing import Any, TypeAlias

import numpy as np

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Singles: TypeAlias = np.ndarray[Any, np.dtype[np.float32]]  # what torch trains on
# numpy's default integer has 32 bits in the browser and 64 elsewhere: ask for np.int64 where it matters.
Ints: TypeAlias = np.ndarray[Any, np.dtype[np.integer[Any]]]
Bools: TypeAlias = np.ndarray[Any, np.dtype[np.bool]]
