"""What to put in <<<grid, block, smem>>>: a launch that is right, fast and explained.

advise() and plot() answer as the lcadvise command does, for any GPU. advise_launch() and tune()
answer for a CuPy, Numba or cuda.core kernel on the GPU at hand. Failures raise Error.
"""

from ._advice import Advice, Answers, Plot, advise, plot
from ._install import Error, get_include, get_library
from ._launch import Launch, advise_launch, drop_cache, tune, use_tunings
from ._library import version as _version

__version__ = _version()
__all__ = [
    "Advice",
    "Answers",
    "Error",
    "Launch",
    "Plot",
    "advise",
    "advise_launch",
    "drop_cache",
    "get_include",
    "get_library",
    "plot",
    "tune",
    "use_tunings",
]
