"""The widgets round the 3D view."""
