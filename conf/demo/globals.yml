data: data/demo
released_ensemble: false
