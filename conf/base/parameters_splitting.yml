splitting:
  group: family           # family, or material: what never straddles a split
  outer_folds: 5
  inner_folds: 5
