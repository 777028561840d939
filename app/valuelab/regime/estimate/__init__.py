"""From a table and a specification to a regime and its value."""
