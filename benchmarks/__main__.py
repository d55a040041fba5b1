"""Every figure in the manual: each benchmark in turn, with its tables in a file of FOLDER.

    python -m benchmarks DATA_DIR FOLDER [NAME...]

A run resumes: a benchmark is skipped if its file was made by the same code. The whole takes about four hours
on two cores. The timings come last, and need the machine to themselves.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from movekin.workflows.cache import CODE, code_digest

RUNS = {  # a file's name, and the module with its arguments
    "continuous": "continuous DATA --no-peer",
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
    "networks": "networks DATA --folds 3",
    "networks-cnn": "networks DATA --folds 3 --network cnn",
    "export": "export DATA",
    "microcontroller": "microcontroller DATA",
    "networks-peer": "networks_peer DATA",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=RUNS, help=", ".join(RUNS))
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
        module, *arguments = (given.data if word == "DATA" else word for word in shlex.split(RUNS[name]))
        command = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if run.returncode:
            failed.append(name)
        else:
            path.write_text(f"`python -m benchmarks.{RUNS[name]}`\n\n{run.stdout}\n{code}")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
