"""The Fortran example melts, and keeps its energy. The arguments start it."""

import subprocess
import sys


def main(command: list[str]) -> None:
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(output)
    (potential, first), (_, second) = (map(float, s.split()[-2:]) for s in output.splitlines())
    # The force-shifted crystal has -5.69 a particle, and the velocities start with about 2.17.
    assert -3.7 < first < -3.4 and abs(second - first) < 1e-3
    assert 0.8 < first - potential < 1.4, "about half of that should be left as kinetic energy"


if __name__ == "__main__":
    main(sys.argv[1:])
