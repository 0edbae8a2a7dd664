//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"image"
	"testing"
	"time"
)

type (
	node struct {
		value int
		kids  []*node
		_     int
	}
	dictionary map[string]dictionary
	moment     time.Time
)

func TestLiterals(t *testing.T) {
	likeGo(t, func() {
		n := 2
		root := node{kids: []*node{{value: n + 1}, nil, {1, nil, 9}}}
		out(*root.kids[0], *root.kids[2], [...]string{3: "d", "e", 1: "b"}, []float64{1 / 2, -float64(n)})
		out(dictionary{"a": {"b": nil}}, map[[2]int]image.Point{{1, n}: {X: n}}, time.Time(moment(time.Unix(0, 0))).UTC())
	})
}
