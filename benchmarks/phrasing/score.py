"""Scores a model on everyday phrasing: a case passes when its final state is exactly right.

The cases beside this script are model-written development data. No model is trained on them.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from slotstream.bundle import open_bundle
from slotstream.inference.engine import Engine
from slotstream.inference.memory import Memory
from slotstream.turn import Hypothesis, Turn


def final_state(engine: Engine, case: dict[str, Any]) -> dict[str, str]:
    memory = Memory()
    for turn in case["turns"]:
        prepared = engine.prepare(Turn((Hypothesis(turn["user"]),), turn["system"]), case.get("values", {}))
        [memory] = engine.step([(memory, prepared)])
    return memory.state()


def show(case: dict[str, Any], got: dict[str, str]) -> None:
    wanted = case["turns"][-1]["state"]
    turns = (f"[{turn['system']}] {turn['user']}".removeprefix("[] ") for turn in case["turns"])
    print(f"{case['id']}: {' / '.join(turns)}")
    for slot in sorted(wanted.keys() | got.keys()):
        if wanted.get(slot) != got.get(slot):
            print(f"    {slot}: wanted {wanted.get(slot)}, got {got.get(slot)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a shipped model's name, or a bundle's folder")
    parser.add_argument("cases", type=Path, help="dialogues as JSON Lines, each with a `kind`")
    parser.add_argument("--show", action="store_true", help="print the cases that fail")
    arguments = parser.parse_args()

    engine = Engine(open_bundle(arguments.model), "cpu")
    results: dict[str, list[bool]] = defaultdict(list)
    for line in arguments.cases.read_text("utf-8").splitlines():
        case = json.loads(line)
        got = final_state(engine, case)
        results[case["kind"]].append(passed := got == case["turns"][-1]["state"])
        if arguments.show and not passed:
            show(case, got)
    everything = [passed for outcomes in results.values() for passed in outcomes]
    for kind, outcomes in (*results.items(), ("all", everything)):
        print(f"{kind:<16}{sum(outcomes):>4}/{len(outcomes):<4} {sum(outcomes) / len(outcomes):.2f}")


if __name__ == "__main__":
    main()
