"""Why the models predict what they do."""
