VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BIN ?= bin/inquest
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DISTFLAGS ?= -trimpath
# Which benchmarks to run, as a regular expression.
BENCH ?= .
# The packages that have benchmarks. Linking the tests of all the others would take minutes.
BENCH_PACKAGES = $(sort $(dir $(shell grep -rl --include='*_test.go' --exclude-dir='.?*' '^func Benchmark' .)))
# How long each fuzz target runs.
FUZZTIME ?= 2m
# Extra flags for go test, such as TESTFLAGS=-race.
TESTFLAGS ?=
# Where lab/install puts the programs that lint, e2e and fixtures need.
TOOLS ?= $(CURDIR)/.tools

# Only the race detector needs cgo. Without it the binary is static, and all targets share one build cache.
export CGO_ENABLED = $(if $(findstring -race,$(TESTFLAGS)),1,0)

WITH_TOOLS = PATH="$(TOOLS)/bin:$$PATH"

.PHONY: build demo dist test race vet lint e2e e2e-metrics bench fuzz fixtures clean

build: CGO_ENABLED = 0
build:
	go build $(BUILDFLAGS) -tags urfave_cli_no_docs -ldflags '-s -w -X main.version=$(VERSION)' -o "$(BIN)" ./cmd/inquest

demo: build
	$(BIN) demo

dist:
	BUILDFLAGS='$(DISTFLAGS)' packaging/dist "$(DIST)" "$(VERSION)" $(PLATFORMS)

test:
	go test $(TESTFLAGS) ./...

# The packages that start goroutines. The race detector makes the others take ten minutes.
race: CGO_ENABLED = 1
race:
	go test -race $(TESTFLAGS) . ./bundle ./collect/... ./internal/base/parallel ./internal/app/workflow

vet:
	go vet ./...
	go vet -tags e2e,metrics ./...
	GOOS=windows go build . ./analyze ./bundle ./collect ./report ./cmd/inquest

# golangci-lint caches findings with the paths of their files, so each checkout needs its own cache.
lint:
	lab/install "$(TOOLS)" lint
	$(WITH_TOOLS) GOLANGCI_LINT_CACHE="$(TOOLS)/lint-cache" golangci-lint run

E2E_PACKAGES = $(sort $(dir $(shell grep -rl --include='*_test.go' '^//go:build.*e2e' .)))

# The empty KUBECONFIG keeps a test that forgets to name its own cluster away from the user's.
E2E_TEST = $(WITH_TOOLS) KUBECONFIG=/dev/null go test -tags e2e -count 1 -timeout 25m $(TESTFLAGS)

# Two packages at a time, as several boot an API server. The package that boots the lab runs alone.
e2e:
	lab/install "$(TOOLS)" cluster argocd viewers
	$(E2E_TEST) -p 2 $(filter-out ./e2e/,$(E2E_PACKAGES))
	$(E2E_TEST) ./e2e/

# Apart from e2e, because building metrics-server takes longer than all the other tests.
e2e-metrics:
	lab/install "$(TOOLS)" cluster metrics
	$(WITH_TOOLS) KUBECONFIG=/dev/null go test -tags e2e,metrics -count 1 -run TestMetricsServer $(TESTFLAGS) ./e2e

bench:
	lab/install "$(TOOLS)" cluster bench
	$(WITH_TOOLS) KUBECONFIG=/dev/null go test -tags e2e -p 1 -run '^$$' -bench '$(value BENCH)' -timeout 60m $(BENCH_PACKAGES)

fuzz:
	lab/fuzz $(FUZZTIME) $(TESTFLAGS)

# Records the lab's fixtures again: all of them, or those in NAMES.
fixtures:
	lab/install "$(TOOLS)" cluster argocd record
	$(WITH_TOOLS) lab/record fixtures $(NAMES)

clean:
	rm -rf bin dist
