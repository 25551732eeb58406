"""How groups, covariates and visits predict people's parameters, in models of lists or answers."""
