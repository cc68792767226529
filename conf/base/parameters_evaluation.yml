evaluation:
  budget: quick           # of the searches inside the ladder and the ablations, which run the method ten times
  resamples: 2000         # of the materials, for confidence intervals
  random_splits: 2        # random grouped folds to set against the PCA's
  replay_starts: 40
  coupling:
    table: null           # your own CSV or Excel file; null means the measurements
    target: zT            # for your own table: its target column,
    subset: null          # the column that names each row's subset, if any,
    group: null           # and the column whose values must not straddle a split, if any
    terms: [0, 4, 8, 16, 32, 64, 128]
    repeats: {quick: 2, standard: 10, full: 100}
