"""Totals the cases in Meson's testlog.json, where a cmocka program is otherwise one test."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

# cmocka repeats the failed and skipped cases in a summary, so an outcome counts only after a RUN.
CASE = re.compile(r"\[ RUN +\] (\S+)\n.*?\[ +(OK|FAILED|SKIPPED) +\] \1\n", re.DOTALL)
OUTCOMES = {"OK": "passed", "SKIP": "skipped", "SKIPPED": "skipped"}


def outcomes(program: str, result: str, output: str) -> list[tuple[str, str]]:
    """The name and outcome of each case of one program."""
    cases = [
        (f"{program}: {name}", OUTCOMES.get(word, "failed"))
        for name, word in CASE.findall(output)
    ]
    whole = OUTCOMES.get(result, "failed")
    # A crash or a timeout leaves no failed case behind.
    unexplained = whole == "failed" and all(outcome != "failed" for _, outcome in cases)
    if not cases or unexplained:
        cases.append((program, whole))
    return cases


def main(log: Path) -> None:
    totals: Counter[str] = Counter()
    for line in log.read_text().splitlines():
        test = json.loads(line)
        for name, outcome in outcomes(test["name"], test["result"], test["stdout"]):
            totals[outcome] += 1
            if outcome != "passed":
                print(f"{outcome}: {name}")
    print(", ".join(f"{totals[word]} {word}" for word in ("passed", "failed", "skipped")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
