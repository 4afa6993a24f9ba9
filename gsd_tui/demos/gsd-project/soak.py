"""Settles many random trips. With --check, judges the result of an earlier run."""

import json
import random
import sys
from pathlib import Path

from tally.balances import balances
from tally.expenses import Expense
from tally.transfers import transfers

RESULT = Path("results/soak.json")
TRIPS = 200_000


def is_settled(seed):
    dice = random.Random(seed)
    owed = balances([Expense(dice.choice("ABCDEF"), dice.randrange(10_000), "") for _ in range(8)])
    for debtor, creditor, cents in transfers(owed):
        owed[debtor] += cents
        owed[creditor] -= cents
    return not any(owed.values())


if "--check" not in sys.argv:
    RESULT.write_text(json.dumps({"trips": TRIPS, "unsettled": TRIPS - sum(map(is_settled, range(TRIPS)))}) + "\n")
counts = json.loads(RESULT.read_text())
print(f"{counts['trips']:,} trips, {counts['unsettled']} left unsettled")
sys.exit(counts["unsettled"] > 0)
