"""Data files that ship with the app; read them with `importlib.resources`."""
