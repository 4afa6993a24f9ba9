def transfers(balances):
    """(debtor, creditor, cents) payments that bring every balance to zero."""
    left = dict(balances)
    payments = []
    while any(left.values()):
        debtor, creditor = min(left, key=left.get), max(left, key=left.get)
        cents = min(-left[debtor], left[creditor])
        left[debtor] += cents
        left[creditor] -= cents
        payments.append((debtor, creditor, cents))
    return payments
