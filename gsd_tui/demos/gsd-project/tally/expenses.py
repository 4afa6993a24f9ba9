import csv
from typing import NamedTuple


class Expense(NamedTuple):
    payer: str
    cents: int
    what: str


def read_expenses(lines):
    return [Expense(row["payer"].strip(), int(row["cents"]), row["what"]) for row in csv.DictReader(lines)]
