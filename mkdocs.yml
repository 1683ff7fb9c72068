# `make docs` builds this with Zensical, which reads MkDocs' configuration.
site_name: relmine
exclude_docs: |
  *.py
  __pycache__/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  # Web fonts would be fetched from another host.
  font: false
  features: [content.code.copy, navigation.sections, search.highlight]
plugins: [search]
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true

nav:
  - Start here: index.md
  - Guides:
      - guides/together.md
      - guides/offers.md
      - guides/mail.md
      - guides/next.md
      - guides/drop.md
      - guides/changes.md
      - guides/nightly.md
      - guides/classic.md
  - Your data: [model.md, sales.md, databases.md, files.md, spark.md, shop.md]
  - Results: [output.md, report.md, tables.md, jobs.md]
  - Other analyses: [correlate.md, tree.md, cluster.md, features.md]
  - Reference: [reference/commands.md, reference/python.md, measures.md, migrating.md, limits.md]
  - How it works: [method.md, performance.md, architecture.md, contributing.md]
