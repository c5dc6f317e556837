"""How the forecaster's kernels are compiled, and how they hold their state.

Each part keeps its numbers in one record. A call then has few arguments to unpack, and as the shapes are
constants, the inner loops become vector instructions. Kernels allocate nothing, so they count no references.
Python calls them one after another, as numba would compile a kernel again inside each kernel that calls it.
"""

import io
import pickle
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import DTypeLike, NDArray

from cogbot.compiling import compiled

State = NDArray[np.void]  # an array of records, most often of one
Point = tuple[float, float, float]  # with zeros for the axes that a track lacks
AXES = 3
TINY = 1e-60  # keeps the ratios of a perfectly still track finite
_VECTOR = 8  # floats in the widest vector register
_CACHE_LINE = 64  # [bytes]

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_REORDERING = {"reassoc", "contract", "arcp", "nsz"}  # NaN keeps its meaning
kernel = compiled(fastmath=_REORDERING, **_OPTIONS)
helper = register_jitable(fastmath=_REORDERING, **_OPTIONS)
exact_helper = register_jitable(fastmath=False, **_OPTIONS)


@helper
def in_whole_vectors(count: int) -> int:
    """Rounded up, as a loop's odd remainder costs more than its vectors."""
    return count + -count % _VECTOR


def layout(**fields: DTypeLike) -> np.dtype:
    """A record in which every array starts on a cache line, so that no vector straddles two."""
    offsets, end = [], 0
    for size in (np.dtype(kind).itemsize for kind in fields.values()):
        end += -end % (_CACHE_LINE if size > 8 else 8)
        offsets.append(end)
        end += size
    end += -end % _CACHE_LINE
    return np.dtype({"names": [*fields], "formats": [*fields.values()], "offsets": offsets, "itemsize": end})


def floats(*shape: int) -> np.dtype:
    return np.dtype((float, shape))


def zeroed(record: np.dtype, count: int = 1) -> State:
    memory = np.zeros(count * record.itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(count, record, memory, -memory.ctypes.data % _CACHE_LINE)


class _ViewKeeper(pickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        if not (isinstance(thing, np.ndarray) and isinstance(thing.base, np.ndarray)):
            return NotImplemented
        offset = thing.ctypes.data - thing.base.ctypes.data
        return np.ndarray, (thing.shape, thing.dtype, thing.base, offset, thing.strides)


def pickled(parts: object) -> bytes:
    """The parts write to each other's records through views, which a plain copy would cut loose."""
    file = io.BytesIO()
    _ViewKeeper(file).dump(parts)
    return file.getvalue()
