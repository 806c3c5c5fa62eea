"""Files in and out. Each format converts to the conventions of the project at its own edge."""
