version: "2"

run:
  build-tags: [agents, peers, judges, llama, torture, record]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - gocritic
    - misspell
    - modernize
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|After|Sleep|NewTimer|NewTicker)$
          msg: the domain has no clock; pass the time in
    # Imports point one way: cmd, transport, workers, commands and projections, eventstore, then domain and platform.
    depguard:
      rules:
        domain:
          files: ["**/domain/**", "!$test"]
          deny:
            - {pkg: docket/platform, desc: the domain is pure}
            - {pkg: docket/eventstore, desc: the domain is pure}
            - {pkg: docket/commands, desc: the domain is pure}
            - {pkg: docket/projections, desc: the domain is pure}
            - {pkg: docket/transport, desc: the domain is pure}
            - {pkg: github.com/ThreeDotsLabs, desc: the domain is pure}
            - {pkg: go.opentelemetry.io, desc: the domain is pure}
            - {pkg: os, desc: the domain has no I/O}
            - {pkg: net/http, desc: the domain has no I/O}
            - {pkg: database, desc: the domain has no I/O}
            - {pkg: log, desc: the domain has no I/O}
            - {pkg: math/rand, desc: the domain has no randomness}
            - {pkg: crypto/rand, desc: the domain has no randomness}
            - {pkg: github.com/google/uuid, desc: ids are passed in}
        platform:
          files: ["**/platform/**", "!$test"]
          list-mode: lax
          allow: [docket/platform]
          deny:
            - {pkg: docket/, desc: the platform knows nothing of the layers above it}
        eventstore:
          files: ["**/eventstore/**", "!$test"]
          deny:
            - {pkg: docket/domain, desc: the log knows no domain type}
            - {pkg: docket/commands, desc: imports point down}
            - {pkg: docket/projections, desc: imports point down}
            - {pkg: docket/transport, desc: imports point down}
        projections:
          files: ["**/projections/**", "!$test"]
          deny:
            - {pkg: docket/commands, desc: the two sides do not know each other}
            - {pkg: docket/transport, desc: imports point down}
        commands:
          files: ["**/commands/**", "!$test"]
          deny:
            - {pkg: docket/projections, desc: the two sides do not know each other}
            - {pkg: docket/transport, desc: imports point down}
            - {pkg: github.com/ThreeDotsLabs, desc: commands know only the Log}
        workers:
          files: ["**/workers/**", "!$test"]
          deny:
            - {pkg: docket/transport, desc: imports point down}
        below-workers:
          files: ["**/commands/**", "**/projections/**", "**/eventstore/**", "**/domain/**"]
          deny:
            - {pkg: docket/workers, desc: imports point down}
        # The agent host runs on other machines, and reaches the server only through its API.
        host:
          files: ["**/host/**", "!**/tests/**", "!$test"]
          list-mode: lax
          allow: [docket/host, docket/transport/client, docket/domain, docket/platform/secretfile, docket/platform/version, docket/platform/wait]
          deny:
            - {pkg: docket/, desc: the host knows only the client and the domain}
        client:
          files: ["**/transport/client/**", "**/transport/protocol/**", "!$test"]
          list-mode: lax
          allow: [docket/transport/protocol, docket/domain, docket/platform/retryafter, docket/platform/wait]
          deny:
            - {pkg: docket/, desc: the client does not link the server}
        beside-host:
          files: ["!**/host/**", "!**/transport/cli/**", "!**/tests/**"]
          deny:
            - {pkg: docket/host, desc: only the CLI starts a host}
        providers:
          files: ["!**/cmd/**", "!**/workers/model/**"]
          deny:
            - {pkg: docket/workers/model/openai, desc: "the SDKs are slow to build, so only cmd links them"}
            - {pkg: docket/workers/model/anthropic, desc: "the SDKs are slow to build, so only cmd links them"}
        product:
          files: ["!**/tests/**", "!$test"]
          deny:
            - {pkg: docket/tests, desc: test code stays out of the product}
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^domain/
      # These implement one-line interfaces of package event, and say all there is to say.
      - linters: [revive]
        text: exported method \w+\.(EventType|Label|Cause) should have comment

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [docket]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
