"""What plans promise, what a person has said of it, and the VERIFICATION report that records the result."""
