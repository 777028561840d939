"""A result as a page, a report, plain text and a CSV."""
