version: "2"
run:
  tests: true
  build-tags: [slow]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [catalogue]
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
