def format_cents(cents):
    # Task 03-02: people read 1250 as 12.50. Make this line:  return f"{cents / 100:.2f}"
    return str(cents)
