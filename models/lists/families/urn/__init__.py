"""SWIRL as the paper has it: a word depends only on what the person has said."""
