format: jb-book
root: chapters/intro
parts:
  - caption: Before we start
    numbered: 1
    chapters:
      - file: chapters/concentration
  - caption: Feature representations
    numbered: 1
    chapters:
      - file: chapters/overview
      - file: chapters/setup
      - file: chapters/properties
      - file: chapters/loss-floor
      - file: chapters/matching-floor
      - file: chapters/high-loss
      - file: chapters/rademacher
      - file: chapters/networks
      - file: chapters/error
      - file: chapters/probes
  - caption: Pillars of learning theory
    numbered: 1
    chapters:
      - file: chapters/pillars
      - file: chapters/compression
      - file: chapters/pac-bayes
  - caption: Implicit bias
    numbered: 1
    chapters:
      - file: chapters/least-squares
      - file: chapters/max-margin
      - file: chapters/beyond-norms
      - file: chapters/generalization
  - caption: In practice
    numbered: 1
    chapters:
      - file: chapters/real-encoders
      - file: chapters/your-embeddings
  - caption: Background
    numbered: 1
    chapters:
      - file: chapters/convexity
      - file: chapters/vc-dimension
  - caption: Reference
    chapters:
      - file: chapters/teaching
      - file: chapters/glossary
      - file: chapters/notation
      - file: chapters/ledger
      - file: chapters/api
      - file: chapters/lab
      - file: chapters/references
