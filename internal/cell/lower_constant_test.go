//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"math"
	"testing"
	"time"
)

type weekday uint8

const (
	monday weekday = iota + 1
	tuesday
	huge = 1 << 100
)

func TestConstants(t *testing.T) {
	likeGo(t, func() {
		var half float64 = 1 / 2
		var single float32 = 0.1
		var top uint64 = math.MaxUint64
		tiny := -1e-400
		out(half, single*3, top, huge>>98, huge/1e30, 'a'+1, tuesday, 1/tiny, 90*time.Second, 2i*2i)
	})
}

func TestAConstantOfAPrivateType(t *testing.T) {
	play(t,
		step{"import (\"gonum.org/v1/gonum/unit/constant\"; \"os\")\nn := constant.Avogadro\nfmt.Sprintf(\"%T %g\", n, float64(n))", "constant.avogadroUnits 6.02214076e+23"},
		step{"os.ModePerm", "-rwxrwxrwx"},
	)
}
