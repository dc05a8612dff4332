"""Runs the command in scratch folders, and reports test cases as cmocka does."""

import functools
import importlib
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

COMMAND = os.environ["PAIRLOOP_TEST_CLI"]
LENNARD_JONES = "--potential lj --cutoff 2.5"
MELT = f"run crystal.xyz {LENNARD_JONES} --dt 0.005 --temperature 1.44"
SPACING = (4 / 0.8442) ** (1 / 3)

Outcome = subprocess.CompletedProcess[str]


class Skipped(Exception):
    """The test needs something that this machine lacks."""


def need_module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Skipped(f"{sys.executable} has no {name}") from error


@functools.cache
def need_feature(key: str) -> None:
    if json.loads(run("info --json").stdout)[key] == "none":
        raise Skipped(f"this build has no {key}")


def need_h5py() -> Any:
    need_feature("hdf5")
    return need_module("h5py")


def words(line: str, ranks: int = 1) -> list[str]:
    launcher = f"mpirun --allow-run-as-root --oversubscribe --bind-to none -np {ranks}".split()
    return [*(launcher if ranks > 1 else []), COMMAND, *shlex.split(line)]


def run(line: str, code: int | None = 0, ranks: int = 1, **options: Any) -> Outcome:
    done = subprocess.run(words(line, ranks), capture_output=True, text=True, **options)
    assert code in (None, done.returncode), f"`{line}` gave {done.returncode}: {done.stderr}"
    return done


def rows(line: str, ranks: int = 1) -> list[dict[str, Any]]:
    return [json.loads(row) for row in run(f"{line} --json", ranks=ranks).stdout.splitlines()]


def write_crystal(cells: int = 3) -> None:
    """An fcc crystal of two elements, as crystal.xyz."""
    basis = ((0, 0, 0), (0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0))
    lines = [str(4 * cells**3), f'Lattice="{" ".join([repr(cells * SPACING)] * 3)}"']
    for corner in itertools.product(range(cells), repeat=3):
        for element, site in zip(("Ar", "Kr", "Ar", "Ar"), basis, strict=True):
            position = (repr((corner[k] + site[k]) * SPACING) for k in range(3))
            lines.append(" ".join([element, *position]))
    Path("crystal.xyz").write_text("\n".join(lines) + "\n")


def assert_close(found: Any, expected: Any, tolerance: float) -> None:
    """Relative to the largest expected value."""
    numpy = need_module("numpy")
    assert numpy.shape(found) == numpy.shape(expected), (found, expected)
    error = numpy.max(numpy.abs(numpy.subtract(found, expected)))
    assert error <= tolerance * numpy.max(numpy.abs(expected)), (error, found, expected)


def run_case(case: Callable[[], None]) -> str:
    with tempfile.TemporaryDirectory(prefix="pairloop-test-") as folder:
        os.chdir(folder)
        write_crystal()
        try:
            case()
        except Skipped as reason:
            print(reason)
            return "SKIPPED"
        except Exception:
            traceback.print_exc()
            return "FAILED"
    return "OK"


def main(names: dict[str, Any]) -> None:
    """Runs the functions named test_*, or those on the command line, each in a new folder."""
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ["OMPI_MCA_mpi_yield_when_idle"] = "1"
    outcomes = []
    for name in sys.argv[1:] or [name for name in names if name.startswith("test_")]:
        print(f"[ RUN      ] {name}", flush=True)
        outcomes.append(run_case(names[name]))
        print(f"[ {outcomes[-1]:>8} ] {name}", flush=True)
    sys.exit(1 if "FAILED" in outcomes else 0 if "OK" in outcomes else 77)
