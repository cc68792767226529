"""Public sources, the lab's own files, and their curation into one table."""
