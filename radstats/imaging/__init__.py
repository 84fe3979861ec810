"""Images and masks in, a feature table out."""
