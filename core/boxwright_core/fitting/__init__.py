"""From a click, a rough region or an earlier box to a tight box on an object."""
