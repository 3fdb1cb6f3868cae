version: "2"

run:
  build-tags: [integration]

linters:
  default: standard
  disable:
    - govet # .ci/run runs go vet itself
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - sloglint
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        test-libraries:
          files: ["!$test", "!**/internal/testbed/**", "!**/integration/**", "!**/codectest/**"]
          deny:
            - pkg: go.uber.org/goleak
              desc: for tests only
            - pkg: github.com/google/go-cmp
              desc: for tests only
            - pkg: github.com/rdelay/rdelay/internal/testbed
              desc: for tests only
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Closing and printing have no useful answer to an error.
      - std-error-handling
    rules:
      # It cannot follow the generic interface through which package sealed reaches a box.
      - linters: [unused]
        source: '\b(box|scheduleBox|Box)\b'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/rdelay/rdelay]
