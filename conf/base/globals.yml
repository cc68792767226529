# Each environment keeps its outputs apart, and only the default one may use the released ensemble.
data: data
raw: data/01_raw
released_ensemble: true
