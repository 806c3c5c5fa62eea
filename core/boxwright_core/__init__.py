"""Everything that Boxwright knows and does, with no user interface."""
