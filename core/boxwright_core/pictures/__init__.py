"""What a scan and its stages look like. The window and the saved pictures both draw these."""
