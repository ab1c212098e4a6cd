"""Rebuilds the conveyor's weights: python -m hil.training.conveyor"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import save_file

from algorithms.conveyor.training import calibrated, train
from algorithms.conveyor.twin_trained import WEIGHTS
from algorithms.weights import to_arrays
from hil.training.conveyor_pictures import rig_views

TRAINING_RIGS, CALIBRATION_RIGS = 400, 40
STEPS = 9000


def rebuild(path: Path, training_rigs: int, calibration_rigs: int, steps: int) -> None:
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=cv2.setNumThreads, initargs=(1,)) as pool:
        (pictures, shares), held_out = (
            [
                np.concatenate(part)
                for part in zip(*pool.map(rig_views, [f"{use}.{n}" for n in range(count)]), strict=True)
            ]
            for use, count in (("training", training_rigs), ("calibration", calibration_rigs))
        )
    losses = []

    def progress(step: int, loss: float) -> None:
        losses.append(loss)
        if step % 250 == 249:
            print(f"step {step + 1} of {steps}: loss {np.mean(losses[-250:]):.4f}", flush=True)

    views = pictures.reshape(-1, *pictures.shape[2:])
    network = train(views, np.repeat(shares, pictures.shape[1]), steps, 0, progress)
    save_file(to_arrays(calibrated(network, *held_out)), path)


if __name__ == "__main__":
    rebuild(WEIGHTS, TRAINING_RIGS, CALIBRATION_RIGS, STEPS)
