"""Questions about fluency lists and their fits."""
