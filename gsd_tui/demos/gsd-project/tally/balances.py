def balances(expenses):
    """What each person is owed, in cents. Odd cents fall to the first names, so the total is always zero."""
    people = sorted({expense.payer for expense in expenses})
    if not people:
        return {}
    share, odd = divmod(sum(expense.cents for expense in expenses), len(people))
    owed = {person: -share - (place < odd) for place, person in enumerate(people)}
    for expense in expenses:
        owed[expense.payer] += expense.cents
    return owed
