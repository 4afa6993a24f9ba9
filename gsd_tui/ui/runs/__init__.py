"""The sheet that starts a run, and the screen on which its work is reviewed."""
