#!/bin/sh
# Builds gpnb in the three ways that users get it, outside the checkout, and
# has tests/release use each. It needs Linux, and .tools/test (make test-release).
set -eu
cd "$(dirname "$0")/.."
root=$PWD
GPNB_RELEASE=$(mktemp -d)
export GPNB_RELEASE
trap 'rm -rf "$GPNB_RELEASE"' EXIT

# With the archive's settings, all three share the compiler's work.
export CGO_ENABLED=0 GOFLAGS="-trimpath -gcflags=all=-dwarf=false"

go run ./scripts/dist -o "$GPNB_RELEASE/dist" "linux/$(go env GOARCH)"

git -c advice.detachedHead=false clone --quiet "file://$root" "$GPNB_RELEASE/gpnb"
GOBIN=$GPNB_RELEASE/installed go -C "$GPNB_RELEASE/gpnb" install ./cmd/gpnb

mkdir "$GPNB_RELEASE/module"
cp tests/release/testdata/main.go "$GPNB_RELEASE/module"
(
	cd "$GPNB_RELEASE/module"
	go mod init example.com/readings 2>/dev/null
	go mod edit -require github.com/gpnb/gpnb@v0.0.0 -replace github.com/gpnb/gpnb=../gpnb
	cp ../gpnb/go.sum . # so that no checksum has to be fetched
	go build -mod=mod .
)

.tools/test/bin/python -m pytest --confcutdir tests/release tests/release/check_release.py
