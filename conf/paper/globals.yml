data: data/paper
released_ensemble: false
