"""The figures. Each folder here is one, holding a model.py and a view.py, which `valuelab.registry` finds."""
