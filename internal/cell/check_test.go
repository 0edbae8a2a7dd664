package cell_test

import "testing"

// A newer toolchain's checker knows these, and the lowering does not.
func TestNewerGoIsRefused(t *testing.T) {
	play(t,
		step{"type In struct{ B int }\ntype T struct{ A int; In }", ""},
		step{"T{B: 5}", "error: B"},
		step{"func (T) Map[E any](e E) E { return e }", "error: method"},
	)
}
