"""Agreement between readers, scans or visits."""
