"evaluation.{name}_predictions":
  type: hhscreen.datasets.atomic.ParquetDataset
  filepath: ${globals:data}/07_model_output/evaluation/{name}_predictions.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

"evaluation.{name}":
  type: hhscreen.datasets.atomic.CSVDataset
  filepath: ${globals:data}/08_reporting/evaluation/{name}.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
