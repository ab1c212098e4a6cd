"""hil predict."""

from hil.photographs import Prediction as Prediction
from hil.photographs import predict as predict
