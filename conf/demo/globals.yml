data: data/demo
raw: data/demo/01_raw
released_ensemble: false
