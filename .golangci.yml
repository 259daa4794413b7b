version: "2"
run:
  build-tags: [tools]
linters:
  default: standard
  enable: [errorlint, unconvert]
formatters:
  enable: [gofmt]
