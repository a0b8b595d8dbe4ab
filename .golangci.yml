version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, modernize, nilerr, unconvert, unparam, wastedassign]
  settings:
    errcheck:
      # Messages to a terminal or to a buffered writer, whose Flush is checked.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      mode: restricted
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
