ensemble_predictions:
  type: hhscreen.datasets.atomic.ParquetDataset
  filepath: ${globals:data}/07_model_output/ensemble_predictions.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

metrics:
  type: hhscreen.datasets.atomic.CSVDataset
  filepath: ${globals:data}/08_reporting/metrics.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
