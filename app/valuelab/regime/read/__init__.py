"""From a file or a mapping of columns to a tidy table."""
