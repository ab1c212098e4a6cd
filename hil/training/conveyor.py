"""Rebuilds the conveyor's weights: python -m hil.training.conveyor"""

from concurrent.futures import Executor, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import save_file

from algorithms.conveyor.training import calibrated, train
from algorithms.conveyor.twin_trained import WEIGHTS
from algorithms.weights import to_arrays
from hil.training.conveyor_pictures import rig_views
from instruments.readings import Floats, Picture

TRAINING_RIGS, CALIBRATION_RIGS = 400, 40
STEPS = 9000


def rebuild(path: Path, training_rigs: int, calibration_rigs: int, steps: int) -> None:
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=cv2.setNumThreads, initargs=(1,)) as pool:
        pictures, shares = _views(pool, "training", training_rigs)
        held_out = _views(pool, "calibration", calibration_rigs)
    losses = []

    def progress(step: int, loss: float) -> None:
        losses.append(loss)
        if step % 250 == 249:
            print(f"step {step + 1} of {steps}: loss {np.mean(losses[-250:]):.4f}", flush=True)

    views = pictures.reshape(-1, *pictures.shape[2:])
    network = train(views, np.repeat(shares, pictures.shape[1]), steps, 0, progress)
    save_file(to_arrays(calibrated(network, *held_out)), path)


def _views(pool: Executor, use: str, rigs: int) -> tuple[Picture, Floats]:
    pictures, shares = zip(*pool.map(rig_views, [f"{use}.{number}" for number in range(rigs)]), strict=True)
    return np.concatenate(pictures), np.concatenate(shares)


if __name__ == "__main__":
    rebuild(WEIGHTS, TRAINING_RIGS, CALIBRATION_RIGS, STEPS)
