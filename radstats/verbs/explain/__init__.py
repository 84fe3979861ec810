"""What each variable contributes to each prediction."""
