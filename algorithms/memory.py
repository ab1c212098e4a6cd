"""Giving memory back."""

import ctypes
import platform


def release_memory() -> None:
    """XLA compiles and computes on many threads, and glibc keeps what each has freed: hundreds of megabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
