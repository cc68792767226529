environment: paper
feature_set: paper
