version: "2"

run:
  build-tags: [peers, pace, apps]
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - ginkgolinter
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
  settings:
    staticcheck:
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/respgauge/respgauge/suites/internal/spec
    revive:
      rules:
        - name: context-keys-type
        - name: error-naming
        - name: errorf
        - name: exported
          arguments: [disable-stuttering-check, disable-checks-on-methods]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    # A spec must share nothing with the server that it judges, and the tools
    # meet only in the root package and in cmd. Tests may start the reference server.
    depguard:
      rules:
        suites:
          files: ["${base-path}/suites/**", "!$test"]
          deny:
            - {pkg: github.com/respgauge/respgauge/bench, desc: the tools do not import each other}
            - {pkg: github.com/respgauge/respgauge/check, desc: the tools do not import each other}
            - {pkg: github.com/respgauge/respgauge/refserver, desc: no tool imports the server}
        bench:
          files: ["${base-path}/bench/**", "!$test"]
          deny:
            - {pkg: github.com/respgauge/respgauge/suites, desc: the tools do not import each other}
            - {pkg: github.com/respgauge/respgauge/check, desc: the tools do not import each other}
            - {pkg: github.com/respgauge/respgauge/refserver, desc: no tool imports the server}
        check:
          files: ["${base-path}/check/**", "!$test"]
          deny:
            - {pkg: github.com/respgauge/respgauge/suites, desc: the tools do not import each other}
            - {pkg: github.com/respgauge/respgauge/bench, desc: the tools do not import each other}
            - {pkg: github.com/respgauge/respgauge/refserver, desc: no tool imports the server}
        below-the-tools:
          files: ["${base-path}/refserver/**", "${base-path}/reports/**", "!$test"]
          deny:
            - {pkg: github.com/respgauge/respgauge/suites, desc: a tool is imported only from above}
            - {pkg: github.com/respgauge/respgauge/bench, desc: a tool is imported only from above}
            - {pkg: github.com/respgauge/respgauge/check, desc: a tool is imported only from above}
        ground-floor:
          files: ["${base-path}/internal/**", "!$test"]
          list-mode: lax
          allow: [github.com/respgauge/respgauge/internal]
          deny:
            - {pkg: github.com/respgauge/respgauge, desc: nothing in internal imports a package above it}
        reports:
          files: ["${base-path}/reports/**", "!$test"]
          deny:
            - {pkg: github.com/respgauge/respgauge/refserver, desc: the results do not import the server}
