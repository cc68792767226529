feature_ranking:
  type: hhscreen.datasets.atomic.ParquetDataset
  filepath: ${globals:data}/05_model_input/feature_ranking.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

site_correlations:
  type: hhscreen.datasets.atomic.ParquetDataset
  filepath: ${globals:data}/05_model_input/site_correlations.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{technique}.choices":
  type: hhscreen.datasets.atomic.JSONDataset
  filepath: ${globals:data}/05_model_input/{technique}/choices.json
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{technique}.trials":
  type: hhscreen.datasets.atomic.ParquetDataset
  filepath: ${globals:data}/05_model_input/{technique}/trials.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}
