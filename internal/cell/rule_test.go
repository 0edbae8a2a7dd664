package cell_test

import "testing"

const fallible = `import ("context"; "strconv")
type model struct{ n int }
func fit(ctx context.Context, n int, more ...int) (*model, error) {
	if n < 0 { return nil, errors.New("negative") }
	return &model{n + len(more)}, ctx.Err()
}
func (m *model) next(ctx context.Context) (*model, error) { return fit(ctx, m.n+1) }
func (m *model) save() error { _, err := fit(m.n - 5); return err }
func three(n int) (int, int, error) { _, err := fit(n); return n, n, err }
func sum(ns ...int) (s int) { for _, n := range ns { s += n }; return }`

func TestUntakenErrorStopsTheCell(t *testing.T) {
	play(t, step{fallible, ""},
		step{"m := fit(1).next().next(); var k = (m.next()); k.n", "4"},
		step{"a, b := three(2); sum(three(a)) + sum(b, strconv.Atoi(\"3\")) + int(strconv.ParseInt(\"1\", 10, 0))", "10"},
		step{"func get(n int) *model { return fit(n) }\nif fit(1).n == 1 { for range fit(2).n { fmt.Print(get(1).n) } }", "11"},
		step{"three(1)", "1 1"},
		step{"m := fit(1)\nfit(-1).next()", "error: In[6]:2: negative"},
		step{"for range 2 { m.save() }", "error: negative"},
		step{"show(1, m.save())", "error: negative"},
		step{"show(fit(-1))", "error: negative"},
		step{"func() { defer func() { recover() }(); _ = fit(-1).n }()", "error: negative"},
		step{"fit(9).save()", ""},
		step{"fit(1).missing", "error: 1:8: fit(1).missing undefined"},
	)
}

func TestValidGoKeepsItsMeaning(t *testing.T) {
	play(t, step{fallible, ""},
		step{"m, err := fit(-1); fmt.Println(m, err); fmt.Println(three(-1))", "<nil> negative\n-1 -1 negative\n"},
		step{"m = &model{}; func() { m.save() }(); defer m.save(); _ = m.save(); err", "negative"},
		step{"func pass() (*model, error) { return fit(-1) }\n_, err = pass(); err", "negative"},
		step{"fmt.Errorf(\"made\")", "made"},
		step{"fmt.Fprint(new(strings.Builder), 1)", ""},
	)
}

func TestOmittedContextIsTheCells(t *testing.T) {
	play(t, step{fallible, ""},
		step{"fit(1, 2, 3).n + fit(ctx, 1).n + fit(1, []int{1}...).n", "6"},
		step{"f := fit(1).next; f().n", "2"},
		step{"func count(c context.Context, x, y any, more ...int) int { return len(more) }; count(nil, 1, 2)", "1"},
		step{"ctx, cancel := context.WithCancel(); cancel(); fit(1).n", "1"},
		step{"fit(ctx, 1)", "error: context canceled"},
	)
	n := open(t)
	n.Run(t.Context(), fallible)
	if o := n.Run(t.Context(), "fit(missing)"); o.Err == nil || o.Err.Error() != "In[2]:1:5: undefined: missing" {
		t.Errorf("the rule adds to an error: %v", o.Err)
	}
}

func TestLastExpressionIsTheResult(t *testing.T) {
	play(t,
		step{"1 << 10", "1024"},
		step{"xs := []int{1}; append(xs, 2);", "[1 2]"},
		step{"float64(len(xs)) / 2\nfunc after() {}", "0.5"},
		step{"var e error; e", "<nil>"},
		step{"xs[0] + 1\nxs", "error: is not used"},
	)
}
