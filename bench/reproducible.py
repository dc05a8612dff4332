#!/usr/bin/env python3
"""Times the melt with and without `reproducible`, in alternating runs, and prints the ratios."""

import argparse
import json
import os
import statistics
import subprocess


def speed(arguments: argparse.Namespace, precision: str, reproducible: int) -> float:
    line = [arguments.command, "bench", "melt", "--json", f"--cells={arguments.cells}"]
    line += [f"--precision={precision}", f"--reproducible={reproducible}"]
    environment = os.environ | {"OMP_NUM_THREADS": str(arguments.threads)}
    done = subprocess.run(line, env=environment, stdout=subprocess.PIPE, check=True)
    return float(json.loads(done.stdout)["million_particle_steps_per_second"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="build/src/cli/pairloop")
    parser.add_argument("--cells", type=int, default=20)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print("Medians, in million particle-steps a second")
    print("precision  ordinary  reproducible  time ratio")
    for precision in ("mixed", "double"):
        rounds = [
            (speed(arguments, precision, 0), speed(arguments, precision, 1))
            for _ in range(arguments.rounds)
        ]
        ordinary, ordered = (statistics.median(speeds) for speeds in zip(*rounds, strict=True))
        ratio = statistics.median(a / b for a, b in rounds)
        print(f"{precision:9}  {ordinary:8.2f}  {ordered:12.2f}  {ratio:10.2f}")


if __name__ == "__main__":
    main()
