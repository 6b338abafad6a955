export CGO_ENABLED = 0

GOTESTSUM     = bin/tools/gotestsum
GOLANGCI_LINT = bin/tools/golangci-lint
TEMPL         = bin/tools/templ
LLAMA_SERVER ?= $(or $(shell command -v llama-server),$(CURDIR)/bin/tools/llama/bin/llama-server)

.PHONY: run demo build dist generate test test-browser test-agents test-peers test-word test-llama test-live torture record fuzz lint bench

# Serves on 127.0.0.1:8470, with its data in ./data. Pass flags as FLAGS="--db postgres://...".
run: build
	bin/docket serve $(FLAGS)

# Serves on 127.0.0.1:8471 from a temporary folder, with something in every area. It needs no model.
demo: build
	go build -o bin/demo ./examples/demo
	bin/demo $(FLAGS)

build:
	go build -o bin/docket ./cmd/docket

# Writes an archive for each platform, and checksums.txt. See docs/installing.md.
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST      = dist
TRIMPATH  = true
dist:
	go run ./cmd/dist -out "$(DIST)" -version "$(VERSION)" -trimpath=$(TRIMPATH) $(PLATFORMS)

# The console's pages are compiled from *.templ. The result is committed, so that building needs only Go.
# So are docs/openapi.json and docs/events.md, which are written from the code.
generate: $(TEMPL)
	$(TEMPL) generate -path transport/console -log-level warn
	go run ./transport/api/reference

# Ends with a list of any tests that were skipped, and why. One area runs alone with go test ./tests/AREA.
# Many tests wait out a lease or an outage, so more run at once than a small machine has cores.
test: build $(GOTESTSUM)
	DOCKET_TEST_BINARY=$(CURDIR)/bin/docket $(GOTESTSUM) --format pkgname --format-hide-empty-pkg -- -count=1 -parallel 4 -skip '^TestInChromium' ./...

# Drives the console in Chromium.
test-browser: $(GOTESTSUM)
	$(GOTESTSUM) --format pkgname -- -count=1 -run '^TestInChromium' ./tests/console

# Installs Claude Code, Codex and OpenCode from npm, and has each run lanes in a network namespace that has only loopback.
test-agents:
	go test -tags agents -count=1 ./tests/agents

# Installs other people's clients and tools, and uses Docket from them.
test-peers:
	go test -tags peers -count=1 ./tests/peers

# Has Docxodus, the Open XML validator and LibreOffice judge the Word files that Docket writes.
test-word:
	go test -tags judges -count=1 -run 'Other|Docxodus' ./tests/word

# Holds conversations with llama.cpp's server, on a tiny model that the test writes. Without one on the PATH, micromamba installs it.
test-llama: $(LLAMA_SERVER)
	DOCKET_TEST_LLAMA_SERVER=$(LLAMA_SERVER) go test -tags llama -count=1 ./tests/llama

# Runs the interview and Goldie on the model that DOCKET_MODEL_URL, DOCKET_MODEL and DOCKET_MODEL_KEY name.
test-live:
	go test -tags live -count=1 -timeout 1h -v -run '^TestARealModel' ./tests/realmodel

# Kills nodes, restarts PostgreSQL, rebuilds projections and drops sockets under mixed work, and then checks that nothing
# was lost or doubled. It picks a seed and prints it, unless it is given one. See docs/architecture.md.
KILLS = 200
SEED  = 0
torture:
	go test -tags torture -count=1 -timeout 1h -v -run '^TestTorture$$' ./tests/torture -kills $(KILLS) -seed $(SEED)

# Adds a kept log, tests/testdata/logs/NAME, by playing the scenes that match SCENES. See CONTRIBUTING.md.
record:
	go test -tags record -count=1 -run '^TestRecordALog$$' ./tests/keptlogs -name "$(NAME)" -scenes "$(SCENES)"

# Fuzzes each of Docket's own parsers in turn. What it finds goes under testdata, and make test runs it from then on.
FUZZTIME = 30s
fuzz:
	for package in domain/input domain/folio/markdown domain/folio/word domain/buildout domain/suite domain/lane eventstore/esdb eventstore/seal projections; do \
		go test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) -fuzzminimizetime 20x ./$$package || exit 1; \
	done

lint: $(GOLANGCI_LINT) generate
	@git diff --exit-code --stat -- '*_templ.go' docs/openapi.json docs/events.md || { echo "Commit what make generate has written."; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	cd tests/bench/watermill && go vet ./... && $(CURDIR)/$(GOLANGCI_LINT) run ./...

bench: build bin/docket-without-erasure
	go run ./tests/bench -without-erasure bin/docket-without-erasure $(FLAGS)

# The last commit that has no erasure, as the baseline for what that costs.
bin/docket-without-erasure:
	dir=$$(mktemp -d) && git archive 9b4e5c4 | tar -x -C $$dir && go build -C $$dir -o $(CURDIR)/$@ ./cmd/docket && rm -r $$dir

$(CURDIR)/bin/tools/llama/bin/llama-server:
	micromamba create --yes --quiet --prefix $(CURDIR)/bin/tools/llama --channel conda-forge llama.cpp

$(TEMPL):
	GOBIN=$(CURDIR)/bin/tools go install github.com/a-h/templ/cmd/templ@v0.3.1118

$(GOTESTSUM):
	GOBIN=$(CURDIR)/bin/tools go install gotest.tools/gotestsum@v1.13.0

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin/tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
