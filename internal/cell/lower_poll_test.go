package cell_test

import "testing"

func TestPanicsNameTheirLine(t *testing.T) {
	play(t,
		step{"func at(p *int) int {\n\tn := 1\n\treturn n + *p\n}", ""},
		step{"at(nil)", "error: In[1]:3: panic: runtime error: invalid memory address"},
		step{"m := map[int]int{}\nfor i := 2; ; i-- {\n\tm[i] = 1\n\tm[0] = 6 / i\n}", "error: In[3]:4: panic: runtime error: integer divide by zero"},
		step{"func down(n int) int {\n\tif n == 0 { return 0 }\n\tk := down(n - 1)\n\treturn 1 / k\n}\ndown(1)", "error: In[4]:4:"},
	)
}
