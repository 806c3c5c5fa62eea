"""The networks. Only `table` and `cards` may be imported without torch."""
