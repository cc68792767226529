sisso.descriptors:
  type: hhscreen.datasets.atomic.CSVDataset
  filepath: ${globals:data}/08_reporting/sisso/descriptors.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

sisso.occurrences:
  type: hhscreen.datasets.atomic.CSVDataset
  filepath: ${globals:data}/08_reporting/sisso/occurrences.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
