//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"bytes"
	"encoding/binary"
	"sync"
	"testing"
)

type (
	tally   struct{ n int }
	guarded struct {
		sync.Mutex
		tally
		*bytes.Buffer
	}
	getter interface{ get() int }
)

func (t tally) get() int   { return t.n }
func (t *tally) add(n int) { t.n += n }

func TestMethodValuesAndExpressions(t *testing.T) {
	likeGo(t, func() {
		c := tally{1}
		get, add := c.get, c.add
		add(2)
		(*tally).add(&c, 3)
		out(get(), c.get(), tally.get(c), (*tally).get(&c), getter.get(c), guarded.get(guarded{}))
		var none *tally
		try(func() { _ = none.get })
	})
}

func TestPromotion(t *testing.T) {
	likeGo(t, func() {
		g := guarded{Buffer: new(bytes.Buffer)}
		g.Lock()
		g.add(2)
		_ = g.WriteByte('x')
		var locker sync.Locker = &g
		locker.Unlock()
		out(g.n, g.TryLock(), getter(&g).get(), &g, binary.BigEndian.Uint16([]byte{1, 2}))
	})
}
