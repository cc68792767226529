# The same files as hull_snapshot, since a node cannot read and write one dataset.
previous_hull_snapshot:
  type: hhscreen.datasets.atomic.ParquetDataset
  filepath: ${globals:data}/02_intermediate/hull_snapshot.parquet
  versioned: true
  released: hull_distances.csv
  metadata: {kedro-viz: {layer: intermediate}}
