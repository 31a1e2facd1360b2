PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
CACHE   := .cache
LINT    := $(CACHE)/golangci-lint/bin/golangci-lint

# Each peer is a folder in the cache, and a conda-forge package.
PEERS := redis-6.2 redis-7.0 redis-7.2 redis-7.4 redis-8.6 redis-8.8 valkey-9.1 kvrocks
package.redis-6.2  := redis-server=6.2.6
package.redis-7.0  := redis-server=7.0.12
package.redis-7.2  := redis-server=7.2.11
package.redis-7.4  := redis-server=7.4.7
package.redis-8.6  := redis-server=8.6.2
package.redis-8.8  := redis-server=8.8.0
package.valkey-9.1 := valkey-server=9.1.0
package.kvrocks    := kvrocks=2.14.0

# The packages that have tests under a build tag.
tagged = $(sort $(dir $(shell grep -rlE --include='*_test.go' --exclude-dir=$(CACHE) '^//go:build .*\b$(1)\b' .)))

define install-package
	@command -v micromamba >/dev/null || { echo "$(2) is installed with micromamba, which is not on PATH" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(1)" --override-channels --channel conda-forge $(2)
endef

.PHONY: build test report lint install peers test-peers bench-peers catalog clean

build:
	go build -ldflags '-X main.version=$(VERSION)' -o bin/respgauge ./cmd/respgauge

# TARGET reaches the recipe through the environment, so that no shell reads it and no log shows its password.
test: export RESPGAUGE_TARGET := $(value TARGET)
unexport TARGET
ifeq ($(origin TARGET),command line)
test: build
	@bin/respgauge test $(FLAGS) "$$RESPGAUGE_TARGET"
	@echo "All specs passed."
else
test:
	@RESPGAUGE_TARGET= go test ./...
	@echo "All tests passed."
endif

report: build
	bin/respgauge run

lint: $(LINT)
	go vet -tags peers,pace ./...
	$(LINT) run

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/respgauge "$(DESTDIR)$(PREFIX)/bin/respgauge"

peers: $(PEERS:%=$(CACHE)/peers/%/bin)
	go build -o $(CACHE)/peers/miniredis/bin/miniredis ./internal/peers/miniredis

test-peers: peers
	go test -tags peers -count=1 -timeout 15m $(call tagged,peers)
	@echo "All tests against the real servers passed."

# One package at a time: a figure needs the machine to itself.
bench-peers: peers
	go test -tags peers,pace -count=1 -p 1 -timeout 60m -v -run '^TestPace$(PACE)' $(call tagged,pace)

catalog: peers
	go run ./internal/catalog/generate internal/catalog/data

clean:
	rm -rf bin respgauge-report

$(CACHE)/peers/%/bin:
	$(call install-package,$(@D),$(package.$*))

$(LINT):
	$(call install-package,$(CACHE)/golangci-lint,golangci-lint=2.12.2)
