# Tests a server on each change. Copy this to .github/workflows/ in the server's
# repository, which has respgauge as a submodule in tools/respgauge.
name: respgauge
on: [push, pull_request]
permissions:
  contents: read
jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-go@v5
        with:
          go-version-file: tools/respgauge/go.mod
          cache-dependency-path: tools/respgauge/go.sum
      - run: go install ./cmd/respgauge
        working-directory: tools/respgauge
      - run: make myserver
      - run: respgauge run 'launch:./myserver --port {port}' --known-failures known.txt
      - if: ${{ !cancelled() }}
        run: cat respgauge-report/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: respgauge-report
          path: respgauge-report
