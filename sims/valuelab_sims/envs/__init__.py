"""Environments: tasks for an agent to act in."""
