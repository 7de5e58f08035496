"""The networks. Private."""
