# A small book with one of everything, for the tests of what the build derives.
format: jb-book
root: chapters/intro
parts:
  - caption: Sums
    numbered: 1
    chapters:
      - file: chapters/squares
  - caption: Means
    numbered: 1
    chapters:
      - file: chapters/means
      - file: chapters/wide
  - caption: Reference
    chapters:
      - file: chapters/teaching
      - file: chapters/glossary
      - file: chapters/notation
      - file: chapters/ledger
      - file: chapters/references
