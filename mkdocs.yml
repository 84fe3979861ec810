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
  - choosing.md
  - from-r.md
  - analyses.md
  - Data:
      - reading-data.md
      - images.md
      - missing-values.md
      - harmonisation.md
      - delta-radiomics.md
      - describing.md
  - Models:
      - models.md
      - study.md
      - selection.md
      - classifiers.md
      - survival.md
      - classes.md
      - follow-up-schedule.md
  - Inference:
      - validation.md
      - external-validation.md
      - statistics.md
      - long-runs.md
  - Output:
      - tables-and-reports.md
      - saving.md
      - file-format.md
  - Trust:
      - prediction.md
      - evidence.md
      - checked-against.md
      - performance.md
      - limits.md
  - api.md
