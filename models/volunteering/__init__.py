"""Text classifiers that learn from labelled phrases (Jun et al., 2013, section 3)."""
