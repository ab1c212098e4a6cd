"""The method of House and others, which the paper compares itself with."""

from typing import Self

import cv2
import numpy as np
from scipy.special import expit
from sklearn.svm import SVC

from algorithms.conveyor.classifier import Classifier, Items
from algorithms.conveyor.paper import foreground
from instruments.readings import Bools, Floats

BINS = 32  # assumed


class HistogramSvm(Classifier):
    """A support vector machine on the grey histogram of the foreground in one frame."""

    def fit(self, items: Items, is_pet: Bools) -> Self:
        self.machine_ = SVC().fit(_histograms(items), is_pet)
        return self

    def pet_probability(self, items: Items) -> Floats:
        """Its margin, mapped so that the boundary falls at one half. It is not calibrated."""
        return expit(self.machine_.decision_function(_histograms(items)))


def _histograms(items: Items) -> Floats:
    greys = (cv2.cvtColor(view.picture, cv2.COLOR_RGB2GRAY)[foreground(view)] for view, *_ in items)
    binned = (grey.astype(np.intp) // (256 // BINS) for grey in greys)
    return np.array([np.bincount(bins, minlength=BINS) / max(len(bins), 1) for bins in binned])
