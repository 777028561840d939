"""A scene: a typed record of how to draw any of a figure's frames. Bokeh and the pictures are both made from it.

This folder runs in the browser too, so it imports no more than a model may.
"""
