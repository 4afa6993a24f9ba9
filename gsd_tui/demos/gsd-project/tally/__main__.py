import sys

from tally.balances import balances
from tally.expenses import read_expenses
from tally.money import format_cents

with open(sys.argv[1], newline="") as file:
    owed = balances(read_expenses(file))
for person, cents in owed.items():
    print(f"{person:<8}{format_cents(cents):>10}")
