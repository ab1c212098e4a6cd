"""Where a study's runs are made: on this computer's cores, or on a Dask cluster."""

import logging
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import Protocol

import cloudpickle

from hil.studies.job import Job, Row
from instruments.errors import InputError, RecorderError

ONE_THREAD = dict.fromkeys(
    ("PJRT_NPROC", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
"""Workers would otherwise fight over the cores, and add up in an order that depends on their number."""
SHARED_GPU = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
ATTEMPTS = 2
CONNECT_WITHIN_S, END_WITHIN_S = 10, 2

Lost = Callable[[str], None]
"""Is told about each worker that was lost."""


class Pool(Protocol):
    def size(self) -> int:
        """How many jobs it should have at once."""

    def submit(self, job: Job) -> Future[Row]: ...

    def row_of(self, done: Future[Row]) -> Row: ...

    def close(self) -> None: ...


class _Worker:
    """A process that starts when it is first needed, and again after it has died."""

    def __init__(self, core: int | None) -> None:
        self._core = core
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, job: Job) -> Row | int:
        """Its exit status, if it died."""
        process = self._process = self._process or self._started()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(cloudpickle.dumps(job), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except OSError, EOFError, ValueError, pickle.UnpicklingError:
            self.end()
            return process.returncode

    def end(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin and process.stdout:
            with suppress(OSError):
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(END_WITHIN_S)
            process.kill()
            process.wait()
            process.stdout.close()
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _started(self) -> subprocess.Popen[bytes]:
        # Not multiprocessing, whose workers import the caller's script again and outlive a study that is killed.
        self._scratch = tempfile.mkdtemp(prefix="polytwin-")
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "hil.studies.worker", self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=SHARED_GPU | os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        if self._core is not None:
            os.sched_setaffinity(process.pid, {self._core})
        return process


class LocalPool:
    def __init__(self, count: int, lost: Lost) -> None:
        # A run's threads take turns, and handing over is several times as fast within one core.
        cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        self._workers = [_Worker(cores[index] if count == len(cores) else None) for index in range(count)]
        self._idle = LifoQueue[_Worker]()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads, self._lost, self._is_closed = ThreadPoolExecutor(count), lost, False

    def size(self) -> int:
        return len(self._workers)

    def submit(self, job: Job) -> Future[Row]:
        return self._threads.submit(self._run, job)

    def row_of(self, done: Future[Row]) -> Row:
        return done.result()

    def close(self) -> None:
        self._is_closed = True
        for worker in self._workers:
            worker.end()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.end()

    def _run(self, job: Job) -> Row:
        worker = self._idle.get()
        try:
            for _ in range(ATTEMPTS):
                if self._is_closed:
                    break
                if isinstance(outcome := worker.run(job), Row):
                    return outcome
                if not self._is_closed:
                    self._lost(f"A worker ended with status {outcome} during: {job.command({})}")
            return Row("error", f"its worker was lost {ATTEMPTS} times")
        finally:
            self._idle.put(worker)


class ClusterPool:
    def __init__(self, address: str, lost: Lost) -> None:
        try:
            from distributed import Client
            from distributed.comm.addressing import resolve_address
        except ImportError as error:
            raise InputError("--scheduler needs Dask: pip install 'polytwin[cluster]'") from error
        for name in ("distributed", "distributed.client"):  # they log tracebacks of what is reported here
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            resolve_address(address)  # a Client that fails on this hangs when it is collected
            self._client = Client(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {address}: no Dask scheduler answers there: {error}") from error
        self._address, self._lost, self._workers = address, lost, set[str]()
        self._executor = self._client.get_executor(pure=False)

    def size(self) -> int:
        try:
            workers = set(self._client.nthreads())
        except Exception as error:
            raise self._gone() from error
        for worker in sorted(self._workers - workers):
            self._lost(f"The worker {worker} left the cluster")
        self._workers = workers
        return len(workers) + 1  # a waiting job lets an adaptive cluster grow

    def submit(self, job: Job) -> Future[Row]:
        try:
            return self._executor.submit(_run_remotely, job)
        except Exception as error:
            raise self._gone() from error

    def row_of(self, done: Future[Row]) -> Row:
        if done.cancelled():
            raise self._gone()
        return Row("error", f"the cluster could not run it: {done.exception()}") if done.exception() else done.result()

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=END_WITHIN_S)

    def _gone(self) -> RecorderError:
        return RecorderError(f"--scheduler {self._address}: the scheduler has gone; the same command resumes the study")


def _run_remotely(job: Job) -> Row:
    os.environ.update(ONE_THREAD)  # in time, if this is the worker's first use of JAX

    from hil.studies.point import run_job

    return run_job(job)
