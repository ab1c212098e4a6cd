"""A scikit-learn classifier in place of the built-in method.

From this folder: hil run pure-feeds.yaml --method own_classifier:build
"""

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer


def build() -> Pipeline:
    return make_pipeline(Normalizer(), LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"))
