"""Tables: numbers, then layout, then one renderer per file format."""
