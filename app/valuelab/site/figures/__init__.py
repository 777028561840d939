"""Figures as the static site needs them."""
