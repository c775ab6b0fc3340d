title: XOR, solved twice
author: The xorkit authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "**/.*", _build, build, dist, tests, xorkit, README.md]

execute:
  execute_notebooks: "off"  # book/_tools/build.py executes them, side by side

latex:
  use_jupyterbook_latex: false  # the browser prints the PDF

bibtex_bibfiles: [book/references.bib]

sphinx:
  local_extensions:  # which puts their folder on the path
    portable: book/_tools
  config:
    # Jupyter Book's own list has sphinx_thebe, whose script fails on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinxcontrib.bibtex
      # From book/_tools
      - downloads
      - offline_maths
      - passages
      - portable
      - repository
    bibtex_default_style: plain
    bibtex_reference_style: author_year
    copybutton_prompt_is_regexp: true
    copybutton_prompt_text: '>>> |\.\.\. |\$ '
    html_context:
      default_mode: auto
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_static_path: [book/_static]
    html_theme_options:
      use_repository_button: false  # until repository.py knows the address
    math_numfig: true
    myst_heading_anchors: 3
    nb_code_prompt_hide: Hide the code
    nb_code_prompt_show: Show the code
    nb_custom_formats:
      .ipynb: [portable.read, {}]
    nb_render_markdown_format: myst
