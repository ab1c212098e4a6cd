"""Training the paper's network to the same accuracy: our schedule in Flax against the paper's in Keras.

The problem is the paper's first experiment, each granulate on bare metal. Its second, with 300 classes, takes hours.
"""

from pathlib import Path

import numpy as np

from algorithms.granulate import cnn_training
from algorithms.granulate.simulator import Mixtures
from benchmarks.races.arena import Result
from benchmarks.races.granulates import TRAINING_MIXTURES, ask_stack, taught, timed
from instruments.granulate.layout import EMPTY_FRAME
from scenarios.granulate.settings import GranulateSettings

TEST_MIXTURES = 100
PEER_PATIENCE = 4
"""The peer is stopped once it has trained this many times as long as we did."""


def race(folder: Path) -> list[Result]:
    library, rng, settings = taught(folder).library, np.random.default_rng(0), GranulateSettings().paper
    metal = library.names.index(EMPTY_FRAME)
    pairs = np.array([(material, metal) for material in range(len(library.names)) if material != metal])
    training, test, curve = (Mixtures.draw(library, pairs, n, rng) for n in (TRAINING_MIXTURES, TEST_MIXTURES, 1))
    schedule = cnn_training.Schedule(settings.epochs, settings.learning_rate, settings.one_cycle, settings.batch_size)
    ours = timed(lambda: cnn_training.train(training, curve, len(pairs), schedule, 0, lambda fraction: None))
    accuracy = np.mean(ours.value.probabilities(test.exposed()).argmax(axis=1) == test.pair)

    peer = ask_stack(
        folder,
        "training",
        spectra=training.exposed(),
        pair=training.pair,
        test_spectra=test.exposed(),
        test_pair=test.pair,
        accuracy=accuracy,
        most_s=PEER_PATIENCE * ours.running_s,
    )
    epochs, best = len(peer["accuracies"]), max(peer["accuracies"])
    note = (
        f"A smaller problem than the 300 pairs: {len(pairs)} granulates on metal, one seed. Our epochs are not "
        "stretched, as the station's are for so few classes. "
        f"An epoch takes us {ours.running_s / schedule.epochs:.2g} s and the peer {peer['running_s'] / epochs:.2g} s."
    )
    if best < accuracy:
        note += " The peer was stopped short of our accuracy, so the ratio is a lower bound."
    return [
        Result(
            "cnn-training",
            "Keras {keras} on TensorFlow {tensorflow-cpu}".format_map(peer["versions"]),
            ours.running_s,
            peer["running_s"],
            f"accuracy on {len(test.pair):,} simulated mixtures: ours {accuracy:.3f} after {schedule.epochs} epochs, "
            f"the peer's best {best:.3f} in {epochs}",
            ours.compiling_s,
            peer["compiling_s"],
            note,
        )
    ]
