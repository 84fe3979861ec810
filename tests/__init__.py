"""A regular package, since one dependency installs a top-level ``tests`` that would hide it."""
