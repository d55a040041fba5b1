"""Every figure in the manual: each benchmark in turn, with its tables in a file of FOLDER.

    python -m benchmarks DATA_DIR FOLDER [NAME...] [--aeon PYTHON]

A run resumes: a benchmark is skipped if its file was made by the same code. The whole takes a few hours
on two cores. The timings come last, and need the machine to themselves. `--aeon` is the Python of an
environment with aeon and movekin, for MiniRocket.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from movekin.workflows.cache import CODE, code_digest

RUNS = {  # a file's name, and the module with its arguments
    "everyday": "everyday DATA",
    "unknown": "unknown DATA --folds 3",
    "turned": "turned DATA uLift SelfBACK --folds 3",
    "corrections": "corrections DATA --folds 3",
    "streaming": "streaming DATA SelfBACK --folds 3",
    "accuracy": "accuracy DATA",
    "accuracy-wisdm": "accuracy DATA 'WISDM watch' --folds 3",
    "mixes": "mixes DATA",
    "repetitions": "repetitions DATA --folds 3",
    "everyday-wrist": "everyday_wrist DATA",
    "devices": "devices DATA",
    "discovery": "discovery DATA day known chosen unseen",
    "networks": "networks DATA --folds 3",
    "networks-cnn": "networks DATA --folds 3 --network cnn",
    "table2": "table2 DATA",
    "own-method": "own_method",
    "export": "export DATA",
    "microcontroller": "microcontroller DATA",
    "continuous": "continuous DATA",
    "networks-peer": "networks_peer DATA",
    "study-speed": "study_speed DATA",
    "long-recordings": "long_recordings DATA",
    "count-speed": "count_speed DATA",
    "live": "live",
    "minirocket": "minirocket DATA AEON speed",
    "discovery-speed": "discovery DATA speed growth",
    "labelling": "labelling DATA",
    "reports": "reports DATA",
    "cohort": "cohort",
    "sweep": "sweep",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=RUNS, help=", ".join(RUNS))
    parser.add_argument("--aeon", default=sys.executable)
    given, failed = parser.parse_args(), []
    if unknown := set(given.names) - set(RUNS):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    given.folder.mkdir(parents=True, exist_ok=True)
    code = f"<!-- code {CODE[:12]} {code_digest(Path(__file__).parent)[:12]} -->"
    for name in given.names:
        path = given.folder / f"{name}.md"
        if path.exists() and path.read_text().endswith(code):
            continue
        print(name, flush=True)
        places = {"DATA": given.data, "AEON": given.aeon}
        module, *arguments = (places.get(word, word) for word in shlex.split(RUNS[name]))
        command = [
            given.aeon if module == "own_method" else sys.executable,
            "-m",
            f"benchmarks.{module}",
            *arguments,
        ]
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if run.returncode:
            failed.append(name)
        else:
            path.write_text(f"`python -m benchmarks.{RUNS[name]}`\n\n{run.stdout}\n{code}")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
