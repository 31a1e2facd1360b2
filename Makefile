PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
CACHE   := .cache
LINT    := $(CACHE)/golangci-lint/bin/golangci-lint

# Information for a debugger takes a tenth of a first build. Stack traces and profiles do without it.
# Inlining go-redis's thousands of methods, again in each package that imports it, takes more. No benchmark uses it.
export GOFLAGS := -gcflags=all=-dwarf=false '-gcflags=github.com/redis/go-redis/v9=-dwarf=false -l' $(shell go env GOFLAGS)

ALIASES   := redis-server redis-sentinel redis-cli redis-benchmark redis-check-aof redis-check-rdb redis-check-dump memtier_benchmark
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

# Each peer is a folder in the cache, and a conda-forge package.
PEERS := redis-6.2 redis-7.0 redis-7.2 redis-7.4 redis-8.6 redis-8.8 valkey-9.1 kvrocks redis-7.2.4 valkey-9.0.3
package.redis-6.2  := redis-server=6.2.6
package.redis-7.0  := redis-server=7.0.12
package.redis-7.2  := redis-server=7.2.11
package.redis-7.4  := redis-server=7.4.7
package.redis-8.6  := redis-server=8.6.2
package.redis-8.8  := redis-server=8.8.0
package.valkey-9.1 := valkey-server=9.1.0
package.kvrocks    := kvrocks=2.14.0

# The genuine builds that conda-forge has. A name with a whole version needs no line above.
VERSIONS := $(addprefix redis-,6.2.5 6.2 7.0.0 7.0.4 7.0.10 7.0.11 7.0 7.2.0 7.2.1 7.2.2 7.2.3 7.2.4 7.2.5 7.2.7 7.2.8 7.2 \
	7.4.0 7.4 8.6.0 8.6.1 8.6 8.8) valkey-9.0.3 valkey-9.1

# The real applications, by the language that they are written in.
APPLICATIONS := $(addprefix $(CACHE)/apps/,python/bin node/node_modules ruby/usr)

# The test files under a build tag, their packages, and the names of their tests as a regular expression.
files-tagged = $(shell grep -rlE --include='*_test.go' --exclude-dir=$(CACHE) '^//go:build .*\b$(1)\b' .)
tagged       = $(sort $(dir $(call files-tagged,$(1))))
tests-tagged = $(shell grep -hoE '^func (Test|Fuzz|Example)\w*' $(call files-tagged,$(1)) | cut -d' ' -f2 | paste -sd'|' -)

define install-package
	@command -v micromamba >/dev/null || { echo "$(2) is installed with micromamba, which is not on PATH" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(1)" --override-channels --channel conda-forge $(2)
endef

.PHONY: build test report compare lint install install-aliases dist peers test-peers test-versions test-baseline cluster-scale test-durability test-salvage test-suites test-gate test-namespaces mutation bench-peers catalog matrix clean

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
# make lint runs go vet, which here would add much to a first run. The longest tests start first, so that no core idles at the end.
test:
	@RESPGAUGE_TARGET= go test -vet=off ./suites ./...
	@[ "$$(go env CGO_ENABLED)" = 1 ] || echo "Skipped the tests and specs that load modules: they need cgo and a C compiler."
	@echo "All tests passed."
endif

report: build
	bin/respgauge run --phase 0.3s

# Redis, Valkey, Kvrocks and the reference server take turns under the same loads, with their default settings but no snapshots.
# Without pipelines the generator would be the limit on a small machine.
LISTEN   := --bind 127.0.0.1 --port {port} --dir {dir}
COMPARED := "launch:$(CACHE)/peers/redis-8.8/bin/redis-server $(LISTEN) --save ''" \
	"launch:$(CACHE)/peers/valkey-9.1/bin/valkey-server $(LISTEN) --save ''" \
	"launch:$(CACHE)/peers/kvrocks/bin/kvrocks $(LISTEN) --log-dir stdout" \
	"launch:bin/respgauge serve $(LISTEN) --save ''" \
	--name 'Redis 8.8,Valkey 9.1,Kvrocks 2.14,ref' -r 100000 -P 16 --seed 1 --warmup 0.1s --no-progress --format json
compare: build $(addprefix $(CACHE)/peers/,redis-8.8/bin valkey-9.1/bin kvrocks/bin)
	@mkdir -p comparison
	@echo "Measuring throughput, the highest rate with a p99 of 5 ms, and sizes of values. That takes about four minutes."
	@bin/respgauge bench $(COMPARED) -t get,set,hset,zadd,lrange_100,incr -d 100 --rounds 12 --duration 0.4s > comparison/throughput.json
	@bin/respgauge bench $(COMPARED) --mix get=9,set=1 -d 100 --slo p99=5ms --duration 1s > comparison/latency.json
	@bin/respgauge bench $(COMPARED) --mix get=9,set=1 -d 10,100,1k --duration 0.3s > comparison/sizes.json
	@bin/respgauge report $(addprefix comparison/,throughput.json latency.json sizes.json) --out comparison

# The linter's cache holds absolute paths. Shared between checkouts, it gives one the other's, which no path rule matches.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/$(CACHE)/lint$(CURDIR)
lint: $(LINT)
	go vet -tags peers,pace,apps ./...
	$(LINT) run

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/respgauge "$(DESTDIR)$(PREFIX)/bin/respgauge"

install-aliases: install
	@for name in $(ALIASES); do \
		link="$(DESTDIR)$(PREFIX)/bin/$$name"; \
		if [ "$$(readlink "$$link")" = respgauge ]; then continue; \
		elif [ -e "$$link" ] || [ -L "$$link" ]; then echo "Kept $$link, which is not respgauge."; \
		else ln -s respgauge "$$link" && echo "Linked $$link." || exit 1; fi; \
	done

# Modules need cgo, and Go turns that on only for this machine's platform.
dist:
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		name=respgauge-$(VERSION)-$$platform; \
		export GOOS=$${platform%-*} GOARCH=$${platform#*-}; \
		go build -trimpath -ldflags '-s -X main.version=$(VERSION)' -o dist/$$name/respgauge ./cmd/respgauge; \
		cp -R README.md CHANGELOG.md docs dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
		if [ "$$(go env CGO_ENABLED)" = 1 ]; then support=with; else support=without; fi; \
		echo "$$name.tar.gz: $$support module support" | tee -a dist/MODULES.txt; \
	done
	cd dist && shasum -a 256 *.tar.gz > SHA256SUMS

peers: $(PEERS:%=$(CACHE)/peers/%/bin) $(CACHE)/peers/redisearch/redisearch.so
	go build -o $(CACHE)/peers/miniredis/bin/miniredis ./internal/realservers/miniredis

# The tests without the tag are left to make test.
test-peers: peers
	@go test -vet=off -tags peers -count=1 -timeout 15m -run '^($(call tests-tagged,peers))$$' $(call tagged,peers)
	@echo "All tests against the real servers passed."

# VERSIONS="redis-7.2.4 valkey-9.0.3" and FLAGS="--area hash" narrow it.
test-versions: build $(VERSIONS:%=$(CACHE)/peers/%/bin)
	@for build in $(VERSIONS); do \
		case $$build in redis-6.*) debug= ;; *) debug='--enable-debug-command local' ;; esac; \
		server="$(CACHE)/peers/$$build/bin/$${build%-*}-server --bind 127.0.0.1 --port {port} --dir {dir} --save '' $$debug"; \
		if result=$$(bin/respgauge test --strict $(FLAGS) "launch:$$server" 2>&1); then echo "$$build passed."; \
		else echo "$$result"; failed="$$failed $$build"; fi; \
	done; \
	[ -z "$$failed" ] || { echo "Failed on:$$failed" >&2; exit 1; }

# On miniredis and on Kvrocks: a recorded baseline, ten reruns of the default run, and twenty planted regressions.
test-baseline: peers
	go test -vet=off -tags peers -count=1 -timeout 1h -v -run '^TestABaseline' ./suites -whole-baseline

.PHONY: test-apps app-profiles

# Real applications run on five servers, and --app has to agree. APPS='rq|celery' narrows it.
test-apps: peers $(APPLICATIONS)
	go test -vet=off -tags apps -count=1 -timeout 30m -v -run '^TestRealApplications$$/^($(or $(APPS),.*))$$' ./suites

app-profiles: $(CACHE)/peers/redis-8.8/bin $(APPLICATIONS)
	go run ./suites/internal/apps/record suites/internal/apps/profiles

# Six nodes take a new shard under load, and then lose a primary.
CLUSTER_KEYS ?= 5000000
cluster-scale: $(CACHE)/peers/redis-7.2/bin
	CLUSTER_KEYS=$(CLUSTER_KEYS) go test -tags peers -count=1 -timeout 60m -v -run '^TestClusterAtScale$$' ./cmd/respgauge

# One package at a time: a figure needs the machine to itself.
bench-peers: peers
	go test -tags peers,pace -count=1 -p 1 -timeout 60m -v -run '^TestPace$(PACE)' $(call tagged,pace)

# 1,000 simulated power cuts in each mode, and 40 times five kills under appendfsync always.
test-durability: build
	go test -count=1 -v -run '^TestPowerCuts' ./refserver/internal/durability -power-cuts 1000
	@for run in $$(seq 40); do \
		result=$$(bin/respgauge test --id 'durability/kill/*-always' ref 2>&1) || { echo "$$result"; exit 1; }; \
		echo "$$result" | grep -o '[0-9]* kills, .* torn'; \
	done

# Plain repairs of RDBs with random holes, each compared with its original and loaded by Redis.
# Each 250 take the next seed from SEED on, and the total is judged.
SEED ?= 1
TRIALS ?= 5000
test-salvage: peers
	go test -vet=off -tags peers -count=1 -timeout 1h -v -run '^TestSalvageTrials$$' ./check -rdb-trials $(TRIALS) -rdb-seed $(SEED)

# Each suite of redis-benchmarks-specification in the folder SUITES, on a Redis 8.8 of its own.
DURATION ?= 1s
test-suites: build $(CACHE)/peers/redis-8.8/bin
	@[ -d "$(SUITES)" ] || { echo "Name a folder of suites: make test-suites SUITES=folder" >&2; exit 1; }
	@server="$(CACHE)/peers/redis-8.8/bin/redis-server --bind 127.0.0.1 --port {port} --dir {dir}"; \
	passed=0; total=0; \
	for suite in "$(SUITES)"/*.yml; do \
		total=$$((total + 1)); \
		if result=$$(bin/respgauge bench "launch:$$server" --suite "$$suite" --duration $(DURATION) 2>&1); \
		then passed=$$((passed + 1)); echo "$${suite##*/} passed."; \
		else echo "$${suite##*/} failed:"; echo "$$result"; fi; \
	done; \
	echo "$$passed of $$total suites ran with exit status 0. The target is 95%."; \
	[ $$((passed * 100)) -ge $$((total * 95)) ]

# The regression gate, against itself beside other work and against a planted slowdown. GATE=Busy or GATE=Idle runs one.
test-gate: $(CACHE)/peers/redis-8.8/bin
	go test -vet=off -tags peers,pace -count=1 -timeout 15m -v -run '^TestGate$(GATE)' ./bench

# Shards and a cluster, each process in a network namespace of its own. It needs Linux, ip, unshare, nsenter and user namespaces.
test-namespaces: $(CACHE)/peers/redis-8.8/bin
	go test -vet=off -tags peers,pace -count=1 -timeout 5m -v -run '^TestShardsInNamespaces$$' ./cmd/respgauge

# COMMANDS="SET 'CLIENT LIST'" narrows it, and -v there names the spec that caught each mutant.
mutation: $(CACHE)/peers/redis-8.8/bin
	go run ./suites/internal/mutation/measure $(COMMANDS)

catalog: peers
	go run ./internal/catalog/generate internal/catalog/data

matrix: $(VERSIONS:%=$(CACHE)/peers/%/bin)
	go run ./suites/internal/matrix/record suites/internal/matrix/answers.txt $(VERSIONS)

clean:
	rm -rf bin dist respgauge-report comparison

# Only Debian builds RediSearch. Package lists of its own spare apt the need for root.
$(CACHE)/peers/redisearch/redisearch.so:
	@command -v apt-get >/dev/null || { echo "RediSearch is downloaded with Debian's apt-get, which is not on PATH" >&2; exit 1; }
	rm -rf $(@D) && mkdir -p $(@D)/apt/partial
	cd $(@D)/apt && for action in update 'download redis-redisearch'; do \
		apt-get -qq -o Dir::State::Lists="$$PWD" -o Dir::Cache="$$PWD" -o APT::Sandbox::User="$$(id -un)" $$action || exit 1; \
	done && dpkg-deb -x *.deb files
	mv $(@D)/apt/files/usr/lib/redis/modules/redisearch.so $@ && chmod +x $@
	rm -r $(@D)/apt

$(CACHE)/apps/python/bin:
	$(call install-package,$(@D),python=3.12 celery=5.6.3 rq=2.4.1 huey=2.6.0 redis-py=6.4.0)

$(CACHE)/apps/node/node_modules:
	npm install --silent --prefix $(@D) --ignore-scripts --no-audit --no-fund bullmq@6.9.0 ioredis@6.2.0

# Debian's Sidekiq is unpacked with whichever of its dependencies the machine lacks.
$(CACHE)/apps/ruby/usr:
	@command -v apt-get >/dev/null || { echo "Sidekiq is downloaded with Debian's apt-get, which is not on PATH" >&2; exit 1; }
	rm -rf $(@D) && mkdir -p $(@D)/apt/partial $(@D)/apt/archives/partial
	cd $(@D)/apt && for action in update 'install --download-only --reinstall --no-install-recommends ruby-sidekiq'; do \
		apt-get -qq -o Dir::State::Lists="$$PWD" -o Dir::Cache="$$PWD" -o Debug::NoLocking=1 -o APT::Sandbox::User="$$(id -un)" $$action || exit 1; \
	done && for package in archives/*.deb; do dpkg-deb -x $$package .. || exit 1; done
	rm -r $(@D)/apt

$(CACHE)/peers/%/bin:
	$(call install-package,$(@D),$(or $(package.$*),$(subst -,-server=,$*)))

$(LINT):
	$(call install-package,$(CACHE)/golangci-lint,golangci-lint=2.12.2)
