title: The learning-theory book that checks itself
author: the featbounds authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", _build, build, docs, featbounds, my-notebooks, tests, tools, README.md]

execute:
  execute_notebooks: force
  timeout: 600

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

bibtex_bibfiles: [chapters/references.bib]

html:
  home_page_in_navbar: true

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false  # tools/book/pdf arranges the book
  latex_documents:
    targetname: book.tex

launch_buttons:  # tools/book/site/downloads.py adds them, for the reader's edition
  binderhub_url: ""
  colab_url: ""

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx_exercise
  local_extensions:
    tools.book: .
  config:
    autodoc_inherit_docstrings: false  # or the pages would print sympy's
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_use_ivar: true
    napoleon_attr_annotations: false
    default_role: literal
    bibtex_default_style: by-surname
    bibtex_reference_style: author_year
    copybutton_prompt_text: '>>> ?|\.\.\. ?'  # where there are prompts, the code alone is copied
    copybutton_prompt_is_regexp: true
    copybutton_selector: "div:not(.output) > div.highlight pre"
    myst_dmath_double_inline: true
    nb_render_markdown_format: myst
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    suppress_warnings: [myst.domains, mystnb.unknown_mime_type]  # a check also stores JSON
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_theme_options:
      back_to_top_button: false  # it covers the text whenever a script keeps the reader's place
      navbar_persistent: []  # with the default, the menu button does nothing
