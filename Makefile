# Python environments are made under .tools/ on first use.
TEST  := .tools/test
LINT  := .tools/lint
PEERS := .tools/peers
FORECASTERS := .tools/forecasters
PYTHON := $(PEERS)/bin/python

# The folder with the tables that cannot be bundled, such as diamonds.csv.
DATA ?= $(GPNB_DATA)
export GPNB_DATA := $(DATA)

# A folder that keeps the results of the optimisers' peers, which take hours, for later runs.
KEEP ?=

BENCHES := $(addprefix bench-,kernel loops metropolis exact optima honesty cases calibration read classify embed large spatial models search structure minimize optimise experts groups explore forecast)

.PHONY: gpnb test test-go test-jupyter test-browser test-export test-slurm test-build test-release test-race notebooks manual dist lint generate difftest fuzz peers forecast-priors bench $(BENCHES)
.NOTPARALLEL:

gpnb:
	go build -o gpnb ./cmd/gpnb

test: test-go test-jupyter

test-go:
	go test ./...

test-jupyter: $(TEST)/ready
	$(TEST)/bin/python -m pytest

test-browser: .tools/browser/ready
	.tools/browser/bin/python -m pytest tests/browser

test-export:
	go test ./internal/export -run TestTheCourse -args -course

test-slurm:
	scripts/test-slurm.sh

test-build: $(TEST)/ready
	$(TEST)/bin/python -m pytest tests/check_build.py

test-release: $(TEST)/ready
	scripts/test-release.sh

# The packages that run goroutines. Whole fits are slow under the detector, so gplib runs its tests of threads only.
test-race:
	CGO_ENABLED=1 go test -race ./kernel ./internal/session/... ./internal/partial ./internal/remote ./internal/widget ./gplib/table \
		$(addprefix ./gplib/internal/,cov exact fit latent linalg slurm sparse statespace task vecchia)
	CGO_ENABLED=1 go test -race ./gplib -run 'Thread|Interrupt|Cancel|Goroutines'

notebooks: gpnb
	for notebook in notebooks/*.ipynb; do ./gpnb run $$notebook -o $$notebook || exit; done
	go run ./scripts/shrink notebooks/*.ipynb

# Writes the manual's generated tables, and the outputs and pictures of its samples.
manual:
	go test ./gplib ./cmd/gpnb -run TestTheManual -renew

dist:
	go run ./scripts/dist $(PLATFORMS)

# The linter's cache holds absolute paths, and those of another checkout break its filters.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/$(LINT)/cache$(CURDIR)
lint: $(LINT)/bin/golangci-lint
	go vet ./...
	$(LINT)/bin/golangci-lint run
	$(LINT)/bin/ruff check
	$(LINT)/bin/ruff format --check
	$(LINT)/bin/mypy

generate:
	go generate ./...

difftest:
	go test ./internal/difftest -v -timeout 3h -args -programs 10000 -toolchain

FUZZ := go test -run '^$$' -fuzztime 10m -fuzzminimizetime 20x -fuzz
fuzz:
	$(FUZZ) FuzzParse ./dsl
	$(FUZZ) FuzzFormula ./dsl
	$(FUZZ) FuzzSpace ./dsl
	$(FUZZ) FuzzGoals ./dsl
	$(FUZZ) FuzzBind ./gplib/internal/cov
	$(FUZZ) FuzzBind ./gplib/internal/expr
	$(FUZZ) FuzzMean ./gplib/internal/model
	$(FUZZ) FuzzText ./gplib/table
	$(FUZZ) FuzzJSON ./gplib/table
	$(FUZZ) FuzzWorkbook ./gplib/table
	$(FUZZ) FuzzParquet ./gplib/table
	$(FUZZ) FuzzLoad$$ ./gplib
	$(FUZZ) FuzzWire ./kernel

peers: $(PEERS)/ready

bench: $(BENCHES)

bench-kernel bench-metropolis bench-classify bench-embed bench-search bench-groups bench-explore: bench-%: gpnb peers
	$(PYTHON) bench/$*.py ./gpnb

bench-loops bench-optima bench-cases bench-calibration bench-structure bench-minimize bench-experts: bench-%:
	go run ./bench/$*

bench-exact: gpnb peers
	go build -o .tools/timing-exact ./gplib/internal/timing/exact
	$(PYTHON) bench/exact.py ./gpnb .tools/timing-exact $(ARGS)

bench-honesty: peers
	go run ./bench/honesty -python $(PEERS)/bin/python $(ARGS)

bench-forecast: gpnb $(FORECASTERS)/ready
	$(FORECASTERS)/bin/python bench/forecast/compare.py ./gpnb $(ARGS)

forecast-priors: peers
	go build -o .tools/timing-forecast ./gplib/internal/timing/forecast
	$(PYTHON) bench/forecast/learn.py .tools/timing-forecast gplib/internal/forecast/learnt.go
	gofmt -w gplib/internal/forecast/learnt.go

bench-read: peers
	go build -o .tools/read ./bench/read
	$(PYTHON) bench/read.py .tools/read

bench-large: peers
	go build -o .tools/timing-large ./gplib/internal/timing/large
	$(PYTHON) bench/large.py .tools/timing-large

bench-models: gpnb peers .tools/r/ready
	go build -o .tools/timing-large ./gplib/internal/timing/large
	$(PYTHON) bench/models.py ./gpnb .tools/timing-large .tools/r/bin/Rscript

bench-spatial: gpnb peers .tools/r/ready
	$(PYTHON) bench/spatial.py ./gpnb .tools/r/bin/Rscript $(ARGS)

bench-optimise: .tools/optimisers/ready
	go run ./bench/optimise -keep "$(KEEP)" $(ARGS)

.PRECIOUS: .tools/%/ready
.tools/%/ready: scripts/python-env.sh
	scripts/python-env.sh $*

# conda-forge has golangci-lint, but PyPI does not.
$(LINT)/bin/golangci-lint: $(LINT)/ready
	test -x $@ || GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
	touch $@
