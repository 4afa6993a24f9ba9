"""What the actions do. Popups are imported as they are opened, which keeps them off the first frame."""
