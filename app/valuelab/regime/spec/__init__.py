"""The specification: its format, and a first guess at one."""
