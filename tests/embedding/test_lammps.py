"""LAMMPS with pairloop's forces follows its own lj/cut. The arguments start examples/lammps."""

import subprocess
import sys


def main(command: list[str]) -> None:
    output = subprocess.run([*command, "6", "10"], check=True, stdout=subprocess.PIPE, text=True)
    print(output.stdout)
    lines = [line.split(": ") for line in output.stdout.splitlines() if ": " in line]
    values = {name: [float(word) for word in words.split()] for name, words in lines}
    assert -5.8 < values["pe"][0] < -5.6, "the crystal should have melted"
    for name in ("pe", "pxx", "pyy", "pzz", "pxy", "pxz", "pyz"):
        own, ours = values[name]
        assert abs(own) > 1e-6 and abs(own - ours) < 1e-9, name
    assert values["largest difference in position"][0] < 1e-9


if __name__ == "__main__":
    main(sys.argv[1:])
