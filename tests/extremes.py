"""What a run may record as it diverges, or as it fits perfectly."""

import math
import sys

EXTREMES = [
    0.0,
    5e-324,
    1e-310,
    5e-14,
    1.0,
    1 + 2e-16,
    1e299,
    1e305,
    sys.float_info.max,
    -sys.float_info.max,
    math.inf,
    math.nan,
]
