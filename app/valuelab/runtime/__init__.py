"""The browser's Python: choosing, compiling and packing what it needs."""
