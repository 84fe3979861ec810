"""Results ordered into a document."""
