version: "2"

run:
  timeout: 6m

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose # A leaked HTTP response holds its connection.
    - copyloopvar
    - durationcheck
    - errorlint # A SQLSTATE survives wrapping only if it is looked for with errors.As.
    - gocheckcompilerdirectives # The compiler ignores a misspelt directive.
    - godox # Unfinished work belongs in the tracker.
    - nilnesserr
    - nolintlint
    - unconvert
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks:
        - all
        - -ST1005 # Error messages are PostgreSQL's, capitals included.
        - -QF* # Suggestions for an editor, not faults.
  exclusions:
    presets:
      - comments
      - std-error-handling # Close, and printing.

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
