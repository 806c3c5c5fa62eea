"""Working out how a scan lies: its unit, its up, its floor and its walls."""
