environment: paper
