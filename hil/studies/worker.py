"""A local worker: jobs come in on standard input, and rows go out on standard output."""

import gc
import os
import pickle
import shutil
import sys
import tempfile
import threading
from queue import SimpleQueue


def main() -> None:
    rows, jobs = os.fdopen(os.dup(1), "wb"), SimpleQueue[bytes]()
    os.dup2(2, 1)  # a user's method may print
    scratch = sys.argv[1]
    tempfile.tempdir = scratch

    def listen() -> None:
        """When the study ends, or is killed, so does the worker, in mid-run if need be."""
        try:
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()

    from hil.studies.point import run_job

    while True:
        pickle.dump(run_job(pickle.loads(jobs.get())), rows)
        rows.flush()
        gc.collect()  # a plant is full of cycles, which would pile up until a rare full collection
        gc.freeze()  # what is left stays, and need not be searched again


if __name__ == "__main__":
    main()
