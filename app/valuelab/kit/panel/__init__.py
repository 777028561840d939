"""The live binding: a scene as Bokeh plots and Panel widgets, for the site and for notebooks."""
