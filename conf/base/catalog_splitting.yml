folds:
  type: hhscreen.datasets.atomic.ParquetDataset
  filepath: ${globals:data}/05_model_input/folds.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}
