ensembling:
  weights_from: inner     # inner, or test: the errors behind the screen's weights. Scores always use inner
  weight_power: 6         # a technique weighs its error ** -this
  optimism: {sisso: 1.2}  # multiplies an error first. SISSO's variables are chosen on the rows that its inner folds test
