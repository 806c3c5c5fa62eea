"""What the mouse does to boxes. Plain geometry, with no Qt."""
