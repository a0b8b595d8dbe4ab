# build, reproduce, check and test need only Go and make.
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
BUILD = CGO_ENABLED=0 go build -trimpath
TARGETS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# The property tests draw the same cases each time; 0 draws fresh ones.
export RAPID_SEED ?= 1

# The Python tools come from conda-forge, into environments under CACHE.
CACHE ?= .cache
CONDA = micromamba create --yes --quiet --override-channels --channel conda-forge --prefix

.PHONY: build reproduce check reference test test-race test-slurm test-arm64 test-install test-extend lint lint-python generate fuzz bench dist clean

# Stored trials are tied to the bytes of this binary, and a commit that changes no
# code should not make them stale. So it names the last commit that changed code.
CODE = algos cmd configs experiments internal sim go.mod ':!*_test.go' ':!*/testdata/*'
CODE_VERSION = $(shell { git describe --tags --always $$(git log -1 --format=%H -- $(CODE)) && { git diff --quiet HEAD -- $(CODE) || echo -dirty; }; } 2>/dev/null | tr -d '\n')
build:
	$(BUILD) -buildvcs=false -ldflags "-X $$(go list -m)/internal/store.release=$(CODE_VERSION)" -o bin/ ./cmd/cbirlab

reproduce: build
	bin/cbirlab reproduce

check: build
	bin/cbirlab check --all

reference: build
	bin/cbirlab check --all --update

test:
	CGO_ENABLED=0 go test -trimpath ./...

# Needs a C compiler.
test-race:
	GORACE=atexit_sleep_ms=0 go test -race -short -timeout 30m ./...

# Needs slurm-wlm, munge and iproute2.
test-slurm:
	@set -e; dir=$$(mktemp -d); chmod 755 "$$dir"; trap '.ci/slurm-local.sh down "$$dir"; rm -rf "$$dir"' EXIT; \
	SLURM_LOCAL_MAX_ARRAY=4 .ci/slurm-local.sh up "$$dir"; \
	SLURM_CONF=$$dir/slurm.conf CBIRLAB_TEST_SLURM=1 go test -count=1 -v -run '^TestOnSlurm' ./experiments/cli

# Needs qemu-user.
test-arm64:
	GOARCH=arm64 go test -short -timeout 30m -exec qemu-aarch64 ./algos/... ./sim/... ./internal/... $$(go list ./experiments/... | grep -v /cli)
	GOARCH=arm64 go run -exec qemu-aarch64 ./cmd/cbirlab check shahabi-fig2a

test-extend:
	cd examples/extend && CGO_ENABLED=0 go vet -trimpath ./... && CGO_ENABLED=0 go test -trimpath ./...

test-install:
	.ci/test-install.sh

lint:
	CGO_ENABLED=0 go vet -trimpath ./...
	$(GOLANGCI_LINT) run
	cd examples/extend && $(GOLANGCI_LINT) run

lint-python: $(CACHE)/lint/bin/mypy
	$(CACHE)/lint/bin/ruff check --no-cache bench examples internal/program
	$(CACHE)/lint/bin/mypy --strict --ignore-missing-imports --cache-dir=/dev/null bench examples internal/program

$(CACHE)/lint/bin/mypy:
	$(CONDA) $(abspath $(CACHE))/lint ruff mypy numpy

# Rewrites the assembly and the key reference.
generate:
	go generate ./...

FUZZTIME ?= 2m
fuzz:
	@set -e; for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; done; done

# BENCH names some comparisons, as in make bench BENCH="search files"; the default is all.
PYTHON ?= $(CACHE)/peers/bin/python
bench: $(filter $(CACHE)/%,$(PYTHON))
	go run ./bench -python $(PYTHON) $(BENCH)

$(CACHE)/peers/bin/python:
	$(CONDA) $(abspath $(CACHE))/peers numpy scikit-learn faiss-cpu pandas pyarrow

dist:
	rm -rf dist
	@set -e; for target in $(TARGETS); do \
		name=cbirlab-$(VERSION)-$$target; echo $$name; mkdir -p dist/$$name; \
		GOOS=$${target%-*} GOARCH=$${target#*-} $(BUILD) -o dist/$$name/ \
			-ldflags "-s -w -X $$(go list -m)/internal/store.release=$(VERSION)" ./cmd/cbirlab; \
		cp -R README.md LICENSE CHANGELOG.md CITATION.cff docs examples dist/$$name/; \
		case $$target in \
			windows-*) (cd dist && zip -qr $$name.zip $$name) ;; \
			*) tar -C dist -czf dist/$$name.tar.gz $$name ;; \
		esac; rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 cbirlab-* >SHA256SUMS

clean:
	rm -rf bin dist
