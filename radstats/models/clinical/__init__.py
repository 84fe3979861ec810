"""Published rules and risk models that a radiomic model should be compared with."""
