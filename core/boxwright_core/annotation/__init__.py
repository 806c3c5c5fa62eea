"""The labels of a scan as a person works on them: document, edits, undo and saving."""
