"""Which features and hyperparameters each fold model gets. Only training rows are seen here."""
