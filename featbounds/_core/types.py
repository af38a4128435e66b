"""Type aliases used throughout the package."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike as ArrayLike

Array = np.ndarray[Any, np.dtype[Any]]
Seed = int | np.random.Generator
