"""Tables as people save them, read into clean data frames."""
