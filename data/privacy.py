"""How many people must stand behind a number before it may be shared, in norms or a report."""

# In a group.
LEAST_PEOPLE = 10
# At a visit, with a level of a covariate, with a score, or who said two words together.
LEAST_IN_CELL = 5
# Who said a word.
LEAST_SAYING = 3
