"""What runs inside Pyodide under Node, during a build. None of it ships."""
