#!/usr/bin/env bash
# Rewrite static/libraries from npm. The copies are committed, so that a build needs no Node.js.
set -euo pipefail
into="$(cd "$(dirname "$0")" && pwd)/static/libraries"
cd "$(mktemp -d)"
npm install --silent --prefix . mathjax@4.1.3 @mathjax/mathjax-tex-font@4.1.3 minisearch@7.2.0
cd node_modules

rm -rf "$into"
mkdir -p "$into"/{mathjax/font,minisearch}
(cd mathjax && cp --parents LICENSE startup.js core.js input/tex.js output/chtml.js \
  input/tex/extensions/boldsymbol.js a11y/assistive-mml.js "$into/mathjax")
(cd @mathjax/mathjax-tex-font && cp --parents chtml.js chtml/woff2/* "$into/mathjax/font")
cp minisearch/LICENSE.txt minisearch/dist/umd/index.js "$into/minisearch"
