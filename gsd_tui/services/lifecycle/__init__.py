"""The bookkeeping around the loop, from an empty folder to a shipped milestone."""
