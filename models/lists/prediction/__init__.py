"""What a fit says of its lists, of new people and of new words."""
