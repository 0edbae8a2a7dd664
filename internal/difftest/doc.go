// Package difftest compares cells with the Go compiler. It has only tests:
//
//   - seeded random programs must print what they print when compiled, and when exported;
//   - the self-checking programs in the toolchain's test directory must pass.
//
// By default few programs are generated and the toolchain's are left out. The
// long run is
//
//	go test ./internal/difftest -timeout 1h -v -args -programs 10000 -toolchain
package difftest
