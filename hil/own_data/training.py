"""hil train."""

from hil.photographs import Trained as Trained
from hil.photographs import train as train
