import numpy as np

from scenarios.choice import Choice
from scenarios.model_file import StoredModel


class Learner:
    def __init__(self, array_name):
        self.array_name, self.calls = array_name, []

    def fit(self, lesson):
        self.calls.append(("fit", lesson))

    def restore(self, lesson, arrays):
        self.calls.append(("restore", lesson, list(arrays)))

    def to_arrays(self):
        return {self.array_name: np.zeros(1)}


def test_a_model_is_restored_by_its_own_method_and_fitted_anew_by_another():
    first, same, other = Choice("a", Learner("x")), Choice("a", Learner("x")), Choice("b", Learner("y"))
    model = first.adopt(StoredModel({"method": None, "classes": ["PP"]}, {"scans": np.ones(3)}), "lesson")
    assert same.adopt(model, "lesson") is model
    refitted = other.adopt(model, "lesson")
    assert first.learner.calls == other.learner.calls == [("fit", "lesson")]
    assert same.learner.calls == [("restore", "lesson", ["x"])]
    assert (refitted.manifest, list(refitted.arrays)) == ({"method": "b", "classes": ["PP"]}, ["scans", "fitted.y"])
