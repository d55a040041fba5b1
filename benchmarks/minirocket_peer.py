"""The peer's side of `benchmarks.minirocket`. It runs in an environment that has aeon, and not movekin."""

import json
import os
import sys
import timeit

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier

data = np.load(sys.argv[1])
windows, labels, held_out = data["windows"], data["labels"], data["held_out"]
peer = MiniRocketClassifier(n_jobs=os.cpu_count(), random_state=0).fit(windows[~held_out], labels[~held_out])
if repeats := int(data["repeats"]):
    seconds = min(timeit.repeat(lambda: peer.predict(windows), number=1, repeat=repeats))
    print(json.dumps({"speed": len(windows) / seconds}))
else:
    print(json.dumps({"answers": peer.predict(windows[held_out]).tolist()}))
