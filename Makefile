# Python environments are made under .tools/ on first use.
TEST  := .tools/test
LINT  := .tools/lint
PEERS := .tools/peers

.PHONY: gpnb test test-go test-jupyter lint generate peers bench bench-kernel

gpnb:
	go build -o gpnb ./cmd/gpnb

test: test-go test-jupyter

test-go:
	go test ./...

test-jupyter: $(TEST)/ready
	$(TEST)/bin/python -m pytest

lint: $(LINT)/bin/golangci-lint
	go vet ./...
	$(LINT)/bin/golangci-lint run
	$(LINT)/bin/ruff check
	$(LINT)/bin/ruff format --check
	$(LINT)/bin/mypy

generate:
	go generate ./...

peers: $(PEERS)/ready

bench: bench-kernel

bench-kernel: gpnb peers
	$(PEERS)/bin/python bench/kernel.py ./gpnb

.PRECIOUS: .tools/%/ready
.tools/%/ready: scripts/python-env.sh
	scripts/python-env.sh $*

# conda-forge has golangci-lint, but PyPI does not.
$(LINT)/bin/golangci-lint: $(LINT)/ready
	test -x $@ || GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
	touch $@
