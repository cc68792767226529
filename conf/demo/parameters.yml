environment: demo
synthetic: true
budget: quick
