"""Models of fluency lists."""
