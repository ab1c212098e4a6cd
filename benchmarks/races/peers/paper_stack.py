"""The granulate paper's method in its own libraries: paper_stack.py analyser|training WORK.npz"""

import json
import os
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import lsq_linear
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_limits

Array = NDArray[Any]
Work = dict[str, Array]
EPOCHS, LEARNING_RATE = 250, 2e-4
BATCH_SIZE = 32
"""Keras's default. The paper names none."""
TIMED_STEPS, SEARCHED_PAIRS = 600, 6


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=repeats))


def network(points: int, classes: int) -> keras.Model:
    """Table 1."""
    layers = keras.layers
    model = keras.Sequential([keras.Input((points,)), layers.Reshape((points, 1))])
    for filters, pool in ((32, 2), (64, 3), (128, 3), (256, 3)):
        model.add(layers.Conv1D(filters, 10, padding="same", activation="relu"))
        model.add(layers.MaxPooling1D(pool))
    for layer in (layers.Dropout(0.4), layers.Flatten(), layers.Dense(256, "relu"), layers.Dropout(0.2)):
        model.add(layer)
    model.add(layers.Dense(classes, "softmax"))
    model.compile(keras.optimizers.Adam(LEARNING_RATE), "sparse_categorical_crossentropy", steps_per_execution=25)
    return model


def training(work: Work) -> dict[str, Any]:
    """Until the wanted accuracy, or until the time is up. Testing after each epoch is not on the clock."""
    model, epochs_s, accuracies = network(work["spectra"].shape[1], int(work["pair"].max()) + 1), [], []
    graph = tf.function(model)

    class Watch(keras.callbacks.Callback):
        def on_epoch_begin(self, epoch: int, logs: object = None) -> None:
            self.start_s = time.perf_counter()

        def on_epoch_end(self, epoch: int, logs: object = None) -> None:
            epochs_s.append(time.perf_counter() - self.start_s)
            accuracies.append(float(np.mean(classify(graph, 100, work["test_spectra"]) == work["test_pair"])))
            model.stop_training = bool(accuracies[-1] >= work["accuracy"] or sum(epochs_s) > work["most_s"])

    model.fit(work["spectra"], work["pair"], BATCH_SIZE, EPOCHS, verbose=0, callbacks=[Watch()])
    compiling_s = max(0, epochs_s[0] - statistics.median(epochs_s))
    return {"running_s": sum(epochs_s) - compiling_s, "compiling_s": compiling_s, "accuracies": accuracies}


def classify(call: Callable[[Array], Any], batch_size: int, spectra: Array) -> Array:
    starts = range(0, len(spectra), batch_size)
    return np.concatenate([np.asarray(call(spectra[start : start + batch_size])).argmax(axis=1) for start in starts])


class Fusion:
    """The network, then the pair's PLS, then the validator."""

    def __init__(self, work: Work) -> None:
        self.work, self.sensor_index = work, work["sensor_index"]
        eyes = [np.eye(points) for points in np.bincount(self.sensor_index)]
        self.filters = [
            sparse.block_diag([sparse.csr_array(savgol_filter(eye, 3, 2, order, axis=0)) for eye in eyes], "csr")
            for order in range(3)
        ]
        self.sensors = np.eye(len(eyes), dtype=np.float32)[self.sensor_index]

    def exposed(self, reflectance: Array, exposure_ratio: Array) -> Array:
        return -np.log10(np.maximum(reflectance, 1e-4)) - np.log10(exposure_ratio)[:, self.sensor_index]

    def simulate(self) -> None:
        """Equations 3 to 5."""
        first, second = self.work["rows"].T
        share = self.work["first_share"][:, None].astype(np.float32)
        logs, ratio = -np.log10(np.maximum(self.work["reflectance"], 1e-4)), self.work["exposure_ratio"]
        self.spectra = share * logs[first] + (1 - share) * logs[second]
        self.spectra -= np.log10(share * ratio[first] + (1 - share) * ratio[second])[:, self.sensor_index]

    def filtered(self, spectra: Array, derivative: int) -> Array:
        return (self.filters[derivative] @ spectra.T).T if derivative else spectra

    def of_pair(self, pair: int, derivative: int) -> tuple[Array, Array]:
        rows = self.work["pair"] == pair
        return self.filtered(self.spectra[rows].astype(float), derivative), self.work["first_share"][rows]

    def search(self, pairs: int) -> None:
        search = GridSearchCV(PLSRegression(), {"n_components": range(2, 9)}, scoring="neg_mean_squared_error", cv=10)
        for pair, derivative in np.ndindex(pairs, 3):
            search.fit(*self.of_pair(pair, derivative))

    def fit_chosen(self) -> None:
        """With what the whole search chooses."""
        choices = enumerate(zip(self.work["derivative"], self.work["components"], strict=True))
        self.regressors = [PLSRegression(size).fit(*self.of_pair(pair, order)) for pair, (order, size) in choices]
        scans, material = self.exposed(self.work["reflectance"], self.work["exposure_ratio"]), self.work["material"]
        means = self.centred(np.array([scans[material == index].mean(axis=0) for index in np.unique(material)]))
        self.components = means[self.work["pairs"]].swapaxes(1, 2).astype(float)

    def centred(self, spectra: Array) -> Array:
        return spectra - spectra @ self.sensors / self.sensors.sum(axis=0) @ self.sensors.T

    def analyse(self, classifier: Callable[[Array], Array], count: int) -> tuple[Array, Array, Array]:
        """The later stages get the true pair, as they nearly always would from a fully trained network."""
        spectra = self.exposed(self.work["test_reflectance"][:count], self.work["test_exposure_ratio"][:count])
        named, pairs, shares = classifier(spectra), self.work["test_pair"][:count], np.empty(count)
        for pair in np.unique(pairs):
            rows = pairs == pair
            shares[rows] = self.regressors[pair].predict(self.filtered(spectra[rows], self.work["derivative"][pair]))
        centred = self.centred(spectra)
        scaled = zip(self.components[pairs], centred / centred.std(axis=1, keepdims=True), strict=True)
        return named, shares, np.array([lsq_linear(both, row, (0, np.inf), "bvls").cost for both, row in scaled])


def build(fusion: Fusion, model: keras.Model) -> dict[str, float]:
    pair, pairs = fusion.work["pair"], len(fusion.work["pairs"])
    simulating_s, rows = seconds(fusion.simulate), np.random.default_rng(0).permutation(len(pair))

    def steps_s(steps: int) -> float:
        some = rows[: steps * BATCH_SIZE]
        return seconds(partial(model.fit, fusion.spectra[some], pair[some], BATCH_SIZE, verbose=0))

    first_s, step_s = steps_s(25), steps_s(TIMED_STEPS) / TIMED_STEPS
    with threadpool_limits(1, "blas"):
        pair_s = seconds(partial(fusion.search, SEARCHED_PAIRS)) / SEARCHED_PAIRS
        fusion.fit_chosen()
    steps = EPOCHS * len(pair) // BATCH_SIZE
    return {
        "simulating_s": simulating_s,
        "training_s": step_s * steps,
        "searching_s": pair_s * pairs / (os.cpu_count() or 1),
        "compiling_s": max(0, first_s - 25 * step_s),
        "steps": steps,
        "timed_steps": TIMED_STEPS,
        "searched_pairs": SEARCHED_PAIRS,
    }


def fastest_analysis(fusion: Fusion, model: keras.Model, count: int, repeats: int) -> dict[str, Any]:
    """Each way of calling the network is tried on a few spectra, and the fastest is timed on all."""
    calls = {
        "predict_on_batch": model.predict_on_batch,
        "tf.function": tf.function(model),
        "tf.function with XLA": tf.function(model, jit_compile=True),
    }
    spectra, trials = fusion.spectra[: min(count, 500)], []
    for name, call in calls.items():
        for batch_size in {min(count, size) for size in (20, 100, 500)}:
            classifier = partial(classify, call, batch_size)
            first_s, trial_s = seconds(partial(classifier, spectra)), seconds(partial(classifier, spectra), repeats)
            trials.append((trial_s, f"{name}, {batch_size} at a time", max(0, first_s - trial_s), classifier))
    trial_s, way, compiling_s, classifier = min(trials)
    return {
        "running_s": seconds(partial(fusion.analyse, classifier, count), repeats),
        "network_s": trial_s / len(spectra) * count,
        "compiling_s": compiling_s,
        "way": way,
    }


def analyser(work: Work) -> dict[str, Any]:
    fusion, model = Fusion(work), network(len(work["sensor_index"]), len(work["pairs"]))
    built, count = build(fusion, model), len(work["test_pair"])
    with threadpool_limits(1, "blas"):  # its idle threads would spin against TensorFlow's
        batch, one = fastest_analysis(fusion, model, count, 3), fastest_analysis(fusion, model, 1, 500)
    named, shares, _ = fusion.analyse(partial(classify, model.predict_on_batch, 100), count)
    return {"build": built, "batch": batch, "one": one, "named": named.tolist(), "shares": shares.tolist()}


if __name__ == "__main__":
    keras.utils.set_random_seed(0)
    answer = {"analyser": analyser, "training": training}[sys.argv[1]](dict(np.load(sys.argv[2])))
    versions = {name: version(name) for name in ("keras", "tensorflow-cpu", "scikit-learn", "scipy")}
    print(json.dumps(answer | {"versions": versions}))
