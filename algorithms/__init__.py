"""Classifiers, regressors and validators: readings in, decisions out."""
