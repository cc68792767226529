"""The next batch: what to make, how to weigh it, and how earlier suggestions turned out."""
