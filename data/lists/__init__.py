"""Fluency lists: from a file to a validated `Lists`."""
