name: Check and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: python:${{ matrix.python }}-bookworm  # Debian, whose Chromium is not a snap
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run
      - if: matrix.python == '3.11'
        run: make test-oldest

  site:  # the site to publish, which knows its address and has the PDF
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 45
    permissions:
      contents: read
      pages: read
    outputs:
      address: ${{ steps.pages.outputs.base_url }}  # empty unless this is main and Pages is enabled
    steps:
      - uses: actions/checkout@v7
      - name: Install TeX
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends \
            texlive-xetex texlive-latex-extra texlive-fonts-recommended \
            fonts-lmodern fonts-freefont-otf latexmk
      - id: pages  # fails until Pages is enabled, which a workflow's token may not do
        if: github.ref == 'refs/heads/main'
        continue-on-error: true
        uses: actions/configure-pages@v6
      - if: steps.pages.outcome == 'failure'
        run: >-
          echo "::warning title=The site is built but not published::Under Settings, Pages,
          set the source to GitHub Actions. Then rerun all jobs of this workflow."
      - run: make pdf book
        env:
          BOOK_SITE_URL: ${{ steps.pages.outputs.base_url }}
          BOOK_REPOSITORY: ${{ steps.pages.outputs.base_url && github.repository }}
          BOOK_PACKAGE_URL: ${{ github.server_url }}/${{ github.repository }}/archive/${{ github.sha }}.zip
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
          retention-days: 30  # as long as GitHub lets a job be rerun
      - name: Gather the notebooks for Binder and Colab
        if: steps.pages.outcome == 'success'
        run: mkdir branch && cp -r _build/html/notebooks/*.ipynb _build/html/colab branch
      - uses: actions/upload-artifact@v7
        if: steps.pages.outcome == 'success'
        with:
          name: notebooks
          path: branch

  publish:
    if: needs.site.outputs.address
    needs: [check, site]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
      - uses: actions/download-artifact@v8
        with:
          name: notebooks
      - name: Replace the branch that Colab and Binder read
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          echo python-3.11 > runtime.txt
          git init --quiet --initial-branch notebooks
          git add .
          git -c user.name="github-actions[bot]" \
            -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit --quiet --message "The reader's edition of $GITHUB_SHA"
          gh auth setup-git
          git push --force "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" notebooks
