"""Procedural furniture. Each function draws one `Shape` from a wide family."""
