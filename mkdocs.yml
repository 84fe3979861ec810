site_name: radstats
site_description: R-style inference for radiomics
theme:
  name: readthedocs
  highlightjs: false
strict: true
validation:
  omitted_files: warn
  anchors: warn
hooks: [scripts/api_page.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            # Types stand in the signatures, and one entry may describe several parameters.
            docstring_options: {warnings: false}
            show_source: false
            show_root_heading: true
            show_root_full_path: false
            heading_level: 3
            filters: ["!^_"]
            show_bases: false
            merge_init_into_class: true
nav:
  - index.md
  - tutorial.md
  - from-r.md
  - Study designs:
      - study.md
      - analyses.md
      - signature.md
      - explaining.md
      - stability-selection.md
      - external-validation.md
      - kaplan-meier.md
      - follow-up-schedule.md
      - delta-radiomics.md
      - size-strata.md
  - Data:
      - reading-data.md
      - images.md
      - missing-values.md
      - harmonisation.md
      - describing.md
      - datasets.md
  - Models:
      - models.md
      - classifiers.md
      - selectors.md
      - survival-models.md
      - competing-risks.md
      - classes.md
      - model-search.md
      - clinical-rules.md
      - saving.md
      - file-format.md
  - Inference and output:
      - validation.md
      - comparing-models.md
      - infer.md
      - statistics.md
      - survival-statistics.md
      - agreement.md
      - tables-and-reports.md
      - long-runs.md
  - Trust:
      - evidence.md
      - prediction.md
      - checked-against.md
      - performance.md
      - limits.md
  - api.md
