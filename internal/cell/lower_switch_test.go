//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import "testing"

func TestSwitch(t *testing.T) {
	likeGo(t, func() {
		seen := func(n int) int { out("case", n); return n }
		for i := range 4 {
			switch j := i; j {
			case seen(0):
				fallthrough
			default:
				out("default")
				fallthrough
			case seen(1), seen(2):
				out("small")
			}
			switch {
			case i < 1, i > 2:
				out("edge")
			}
		}
	})
}

func TestTypeSwitch(t *testing.T) {
	likeGo(t, func() {
		type local int
		outer := any(local(1))
		{
			type local int
			for _, v := range []any{outer, local(2), 3, "s", nil} {
				switch v := v.(type) {
				case local:
					out("inner", v+1)
				case int, nil:
					out("int or nil", v)
				default:
					out("other", v)
				}
			}
		}
	})
}
