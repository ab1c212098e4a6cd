"""Estimators for measurements that a user brings."""
