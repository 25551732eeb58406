"""What is asked of the response model: estimates, checks and simulated studies."""
