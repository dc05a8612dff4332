#!/usr/bin/env python3
"""Measure how fast text is read, how that grows, and what frames cost the melt.

Each figure is the best of several rounds on one thread. Reading is timed through the whole of
`pairloop explain`, which reads a file and runs nothing. On a busy machine its processor time is
the better guide.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

PAIR = ("--potential", "lj", "--cutoff", "2.5")
SPACING = (4 / 0.8442) ** (1 / 3)


def vectors(count: int, side: float) -> Iterator[str]:
    """With every digit, as LAMMPS writes them: the slowest kind to read."""
    for _ in range(count):
        yield f"{side * random.random()!r} {side * random.random()!r} {side * random.random()!r}"


def xyz_lines(count: int) -> Iterator[str]:
    yield f'{count}\nLattice="100 100 100" Properties=species:S:1:pos:R:3:velo:R:3'
    for position, velocity in zip(vectors(count, 100), vectors(count, 1), strict=True):
        yield f"Ar {position} {velocity}"


def data_lines(count: int) -> Iterator[str]:
    """Atoms in no order of id, with image flags and velocities."""
    ids = random.sample(range(1, count + 1), count)
    yield f"title\n\n{count} atoms\n1 atom types\n"
    yield from (f"0 100 {axis}lo {axis}hi" for axis in "xyz")
    yield "\nAtoms # atomic\n"
    yield from (f"{k} 1 {x} 0 1 -1" for k, x in zip(ids, vectors(count, 100), strict=True))
    yield "\nVelocities\n"
    yield from (f"{k} {v}" for k, v in zip(ids, vectors(count, 1), strict=True))


def crystal_lines(cells: int) -> Iterator[str]:
    side = cells * SPACING
    yield f'{4 * cells**3}\nLattice="{side} {side} {side}"'
    for cell in range(cells**3):
        corner = (cell // cells**2, cell // cells % cells, cell % cells)
        for site in ((0, 0, 0), (0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0)):
            yield "Ar " + " ".join(str((corner[k] + site[k]) * SPACING) for k in range(3))


def write(path: Path, lines: Iterator[str]) -> Path:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path


def measure(*command: str | Path) -> tuple[float, float, float]:
    """Seconds, those of the processor, and the peak of memory in MB as sampled while it runs."""
    start, processor, peak = time.perf_counter(), sum(os.times()[2:4]), 0.0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        # The kernel's own account of a child starts from the size of its parent.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if "VmHWM:" in status:
                peak = int(status.split("VmHWM:")[1].split()[0]) / 1024
            time.sleep(0.002)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, sum(os.times()[2:4]) - processor, peak


def report_reading(command: Path, folder: Path, rounds: int) -> None:
    print("| File | Particles | Seconds | Million a second (target 1) | Processor | Peak MB |")
    print("|---|---|---|---|---|---|")
    kinds: dict[str, Callable[[int], Iterator[str]]] = {"xyz": xyz_lines, "data": data_lines}
    for kind, lines in kinds.items():
        for count in (100_000, 1_000_000):
            path = write(folder / f"input.{kind}", lines(count))
            runs = (measure(command, "explain", path, *PAIR) for _ in range(rounds))
            seconds, processor, peak = min(runs)
            rate = count / seconds / 1e6
            figures = f"{seconds:.3f} | {rate:.2f} | {processor:.2f} | {peak:.0f}"
            print(f"| {kind} | {count} | {figures} |")


def report_frames(command: Path, folder: Path, rounds: int, precision: str) -> None:
    """A frame is too small a part of 100 steps to be seen in the noise, so every step has one."""
    steps = 200
    crystal = write(folder / "crystal.xyz", crystal_lines(20))
    melt: list[str | Path] = [command, "run", crystal, *PAIR, "--dt", "0.005", "--overwrite"]
    melt += ["--temperature", "1.44", "--precision", precision]

    def best(*flags: str | Path) -> float:
        return min(measure(*melt, *flags)[0] for _ in range(rounds))

    measure(*melt, "--steps", "1")
    hundred = (best("--steps", str(steps)) - best("--steps", "0")) * 100 / steps
    print(f"\n100 steps of the melt of 32,000 particles in {precision}: {hundred * 1e3:.0f} ms\n")
    print("| Every 100 steps | ms | Cost (target for H5MD 5%) |\n|---|---|---|")
    frames = ("--output", folder / "out.h5md")
    outputs: list[tuple[str, int, tuple[str | Path, ...]]] = [
        ("H5MD frame", 100, frames),
        ("H5MD frame and checkpoint", 100, (*frames, "--checkpoint", folder / "state.h5")),
        ("XYZ frame", 5, ("--output", folder / "out.xyz")),
    ]
    for label, count, flags in outputs:
        dense = ("--steps", str(count - 1), "--every", "1")
        cost = (best(*dense, *flags) - best(*dense)) / count
        print(f"| {label} | {cost * 1e3:.1f} | {cost / hundred:.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--only", choices=("reading", "frames"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--precision", choices=("double", "mixed"), default="mixed")
    arguments = parser.parse_args()
    command = arguments.build / "src/cli/pairloop"
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "frames":
            report_reading(command, Path(folder), arguments.rounds)
        if arguments.only != "reading":
            report_frames(command, Path(folder), arguments.rounds, arguments.precision)


if __name__ == "__main__":
    main()
