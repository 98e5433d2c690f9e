"""When freed memory goes back to the system."""

import atexit
import ctypes
import gc
import platform
from importlib import import_module

# For glibc's mallopt: the trim threshold, the padding, and the size from which it maps memory.
_ALLOCATOR = {-1: 128 << 20, -2: 32 << 20, -3: 32 << 20}


def tune_process() -> None:
    """For tracelake's own processes. Returning memory after each query costs a fifth of a run in page faults."""
    # The collector need not look through imported modules again and again, nor through anything at exit.
    gc.freeze()
    atexit.register(gc.freeze)
    if platform.libc_ver()[0] == "glibc":
        for parameter, value in _ALLOCATOR.items():
            ctypes.CDLL(None).mallopt(parameter, value)


def release_memory() -> None:
    """Readers and DuckDB each have their own allocators, so what one has freed is of no use to the other."""
    gc.collect()
    import_module("pyarrow").default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
