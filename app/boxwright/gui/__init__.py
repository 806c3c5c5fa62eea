"""The window. It knows no model: it draws traces and edits documents."""
