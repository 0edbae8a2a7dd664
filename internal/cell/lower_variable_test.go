//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import "testing"

func TestVariablesAreFreshEachTime(t *testing.T) {
	likeGo(t, func() {
		var pointers []*int
		var slices [][]int
		for _, v := range []int{1, 2} {
			v := v * 10
			var zeroed int
			var array [1]int
			zeroed += v
			array[0] += zeroed
			pointers, slices = append(pointers, &v), append(slices, array[:])
		}
		out(*pointers[0], *pointers[1], slices)
	})
}

func TestCompiledVariables(t *testing.T) {
	play(t, step{"import \"io\"\nsaved := time.Local\ntime.Local = nil\nisNil := time.Local == nil\ntime.Local = saved\nfmt.Println(isNil, *&io.EOF)", "true EOF\n"})
}
