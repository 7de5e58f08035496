"""The critic's AUC on marked pairs whose sources it never saw, for each kind of pair.

    python -m benchmarks.critic TEST...

TEST is the test.jsonl that `distillation.judgements` sets aside.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from distillation.records import read_records
from otherwords import Rewriter
from otherwords.metrics.ranking import auc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--critic")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    rows = {(row["source"], row["text"]): row for row in read_records(*arguments.pairs)}
    confidences = Rewriter.load(critic=arguments.critic, threads=arguments.threads).check_many(rows)
    kinds = defaultdict(list)
    for row, confidence in zip(rows.values(), confidences, strict=True):
        kinds[row["kind"]].append((confidence, row["mark"] in "ys"))
    for kind, scored in kinds.items():
        scores, is_sound = zip(*scored, strict=True)
        print(
            f"{kind}: AUC {auc(scores, is_sound):.3f} on {len(scored)} pairs, {mean(is_sound):.0%} "
            f"sound, mean confidence {mean(scores):.2f}"
        )


if __name__ == "__main__":
    main()
