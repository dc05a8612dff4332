"""`pairloop run --reproducible` gives the same bits when it is resumed, on any ranks."""

import json

from harness import MELT, main, need_h5py, rows, run

LINE = f"{MELT} --thermostat langevin --every 20 --precision mixed"


def state_in(path: str) -> dict[str, bytes]:
    h5py = need_h5py()
    found = {}

    def note(name: str, item: object) -> None:
        if isinstance(item, h5py.Dataset) and item.dtype.kind in "fi":
            found[name] = item[()].tobytes()

    with h5py.File(path) as file:
        file.visititems(note)
    assert any("velocities" in name for name in found), list(found)
    return found


def test_a_resumed_run_has_the_same_bits() -> None:
    need_h5py()
    ranks = 1 if json.loads(run("info --json").stdout)["mpi"] == "none" else 3
    whole = rows(f"{LINE} --reproducible --steps 80 --checkpoint whole.h5")
    parts = rows(f"{LINE} --reproducible --steps 33 --checkpoint parts.h5 --skin 0.1")
    parts += rows("run --resume parts.h5 --steps 47", ranks)
    assert parts == whole
    assert state_in("parts.h5") == state_in("whole.h5")


if __name__ == "__main__":
    main(globals())
