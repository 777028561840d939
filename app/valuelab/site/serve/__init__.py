"""`valuelab serve`: a server for one's own computer, whose pages follow edits."""
