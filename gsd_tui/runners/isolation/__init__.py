"""What every tree is built with: its place, its repository, and bubblewrap."""
