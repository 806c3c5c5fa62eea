"""Running models on scenes: for scripts, for folders, and for the window."""
