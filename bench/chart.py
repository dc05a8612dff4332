"""Draw the melt beside its peers, with the machine, the versions and the arithmetic limit."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# The melt's pairs for each particle, and the multiply-adds that a pair cannot do without.
PAIRS, MULTIPLY_ADDS = 27.6, 14
OURS, THEIRS, INK = "#1f6fb5", "#a9b1ba", "#24292f"


@dataclass(frozen=True)
class Group:
    """Our median speed and a peer's, and the median of their ratios."""

    precision: str
    cores: int
    peer: str
    ours: float
    theirs: float
    ratio: float


def output_of(*command: str | Path) -> str:
    """What a command prints."""
    return subprocess.run(command, text=True, capture_output=True, check=True).stdout.strip()


def peer_name(peer: str) -> str:
    """Its name and version, from the environment that melt.py installed."""
    root = Path(os.environ.get("PEERS", Path.home() / ".cache/pairloop-peers"))
    record = next((root / peer / "conda-meta").glob(f"{peer}-[0-9]*.json"))
    return f"{peer.upper()} {record.name.split('-')[1]}"


def describe_machine(build: Path) -> str:
    """The CPU, and the versions of pairloop and the compiler."""
    model = re.search(r"Model name:\s*(.*)", output_of("lscpu"))
    compiler = output_of(os.environ.get("PAIRLOOP_CC", "cc"), "--version").splitlines()[0]
    version = output_of(build / "src/cli/pairloop", "--version")
    return f"{model[1] if model else 'Unknown CPU'}; {version}; {compiler}"


def draw(path: Path, build: Path, groups: list[Group], rounds: int) -> None:
    """A pair of bars for each group."""
    from matplotlib import pyplot  # only the chart needs it

    double_limit = float(output_of(build / "bench/peak")) / (PAIRS * MULTIPLY_ADDS) / 1e6
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "melt", "text.color": INK})
    figure, axes = pyplot.subplots(figsize=(8, 3.6), layout="constrained")
    for place, group in enumerate(groups):
        limit = double_limit * group.cores * (2 if group.precision == "mixed" else 1)
        ours = f"{group.ours:.1f} pairloop: {group.ratio:.2f} ×, {group.ours / limit:.0%} of limit"
        theirs = f"{group.theirs:.1f} {peer_name(group.peer)}"
        for offset, speed, colour, label in (
            (-0.2, group.ours, OURS, ours),
            (0.2, group.theirs, THEIRS, theirs),
        ):
            bars = axes.barh(place + offset, speed, 0.38, color=colour)
            axes.bar_label(bars, [label], padding=4, fontsize=9)
    names = [f"{g.precision}, {g.cores} core{'s' * (g.cores > 1)}" for g in groups]
    axes.set_yticks(range(len(groups)), names)
    axes.invert_yaxis()
    axes.set_xlim(0, 1.6 * max(group.ours for group in groups))
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title("Lennard-Jones melt, 32,000 particles, whole time steps", loc="left")
    axes.set_xlabel("million particle-steps a second")
    figure.supxlabel(
        f"{describe_machine(build)}. Medians of {rounds} alternating rounds.\n"
        f"Limit: {PAIRS} pairs a particle at {MULTIPLY_ADDS} multiply-adds each, at the measured "
        f"peak: {double_limit:.0f} a core in double, {2 * double_limit:.0f} in float.",
        fontsize=8,
    )
    figure.savefig(path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else {})
