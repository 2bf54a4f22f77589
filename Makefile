VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# Extra flags for go test, such as TESTFLAGS=-race.
TESTFLAGS ?=
# Where lab/install puts the programs that lint, e2e and fixtures need.
TOOLS ?= $(CURDIR)/.tools

# Only the race detector needs cgo. Without it the binary is static, and all targets share one build cache.
export CGO_ENABLED = $(if $(findstring -race,$(TESTFLAGS)),1,0)

WITH_TOOLS = PATH="$(TOOLS)/bin:$$PATH"

.PHONY: build demo test vet lint e2e e2e-metrics fixtures clean

build: CGO_ENABLED = 0
build:
	go build -ldflags '-s -w -X main.version=$(VERSION)' -o bin/inquest ./cmd/inquest

demo: build
	bin/inquest analyze fixtures/platform-cni-slow-pull/dump.tar.gz

test:
	go test $(TESTFLAGS) ./...

vet:
	go vet ./...
	go vet -tags e2e,metrics ./...

lint:
	lab/install "$(TOOLS)" lint
	$(WITH_TOOLS) golangci-lint run

# One package at a time, as several boot an API server. The empty KUBECONFIG keeps
# a test that forgets to name its own cluster away from the user's.
e2e:
	lab/install "$(TOOLS)" cluster viewers
	$(WITH_TOOLS) KUBECONFIG=/dev/null go test -tags e2e -p 1 -count 1 -timeout 15m $(TESTFLAGS) ./...

# Apart from e2e, because building metrics-server takes longer than all the other tests.
e2e-metrics:
	lab/install "$(TOOLS)" cluster metrics
	$(WITH_TOOLS) KUBECONFIG=/dev/null go test -tags e2e,metrics -count 1 -run TestMetricsServer $(TESTFLAGS) ./e2e

# Records the lab's fixtures again: all of them, or those in NAMES.
fixtures:
	lab/install "$(TOOLS)" cluster record
	$(WITH_TOOLS) lab/record fixtures $(NAMES)

clean:
	rm -rf bin dist
