"""Noisy spectra of three pure polymers: nirs4all_spectra.py AXIS.npy OUT.npy CALLS SPECTRA_A_CALL ROUNDS"""

import json
import sys
import time

import numpy as np
from nirs4all.synthesis import ComponentLibrary, SyntheticNIRSGenerator

calls, count, rounds = map(int, sys.argv[3:])
library = ComponentLibrary.from_predefined(["polyethylene", "polypropylene", "polystyrene"])
# "simple" is the fastest level, since it adds no spikes or dead bands.
generator = SyntheticNIRSGenerator(
    wavelengths=np.load(sys.argv[1]), component_library=library, complexity="simple", random_state=0
)
shares = np.eye(3)[np.arange(calls * count) % 3].reshape(calls, count, 3)
times_s = []
for _ in range(rounds):
    start_s = time.perf_counter()
    spectra = [generator.generate_from_concentrations(each)[0] for each in shares]
    times_s.append(time.perf_counter() - start_s)
np.save(sys.argv[2], np.concatenate(spectra))
print(json.dumps(times_s))
