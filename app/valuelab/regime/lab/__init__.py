"""What the lab's page asks of Python."""
