# Each environment keeps its outputs apart, and only the default one may use the released ensemble.
data: data
released_ensemble: true
