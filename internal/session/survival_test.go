package session

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gpnb/gpnb/internal/session/sessiontest"
	"github.com/gpnb/gpnb/kernel"
)

// stopOnPrint interrupts a cell as soon as it prints.
type stopOnPrint struct {
	kernel.Output
	interrupt func()
}

func (o stopOnPrint) Write(kernel.Stream, string) { o.interrupt() }
func (stopOnPrint) Display(kernel.Display)        {} // a progress bar
func (stopOnPrint) Update(kernel.Display)         {}

func interrupt(t *testing.T, n *sessiontest.Notebook, code string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := n.Session.Execute(ctx, kernel.Cell{Code: code}, stopOnPrint{interrupt: cancel})
	if e := new(kernel.Error); !errors.As(err, &e) || e.Name != "interrupt" {
		t.Fatalf("%s\nends with %v, not an interrupt", code, err)
	}
}

// eventually waits for a condition, however loaded the machine is.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

// interpreting counts the goroutines that are in cells' code.
func interpreting() (n int) {
	stacks := make([]byte, 4<<20)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "yaegi/interp.") {
			n++
		}
	}
	return n
}

// quiet returns a test of whether every goroutine that cells start from now on has
// ended. Other tests may have left one waiting for a library's worker.
func quiet() func() bool {
	before := interpreting()
	return func() bool { return interpreting() <= before }
}

func TestInterruptStopsEverything(t *testing.T) {
	n, stopped := open(t), quiet()
	mustRun(t, n, `import "sync"; keep := 42; func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }`)
	for _, code := range []string{
		"for {}",
		"again: goto again",
		"fib(99)",
		"for range 1 << 62 {}",
		"for range func(yield func() bool) { for yield() {} } {}",
		"time.Sleep(time.Hour)",
		"<-make(chan int)",
		"select {}",
		"<-ctx.Done()",
		"var wg sync.WaitGroup; for range 8 { wg.Go(func() { for {} }) }; wg.Wait()",
		"for { func() { defer func() { recover() }(); for {} }() }",
		"sort.Slice(make([]int, 9), func(i, j int) bool { for {} })",
		"type spin struct{}\nfunc (spin) String() string { for {} }\nshow(spin{})",
	} {
		// The goroutine lets the code get under way before the interrupt.
		interrupt(t, n, "keep := 0; go func() { time.Sleep(5 * time.Millisecond); fmt.Print(1) }()\n"+code+"\nkeep = 1")
		eventually(t, code+" to stop", stopped)
	}
	if got := mustRun(t, n, "keep").Text(); got != "42" {
		t.Errorf("keep is %s", got)
	}
}

func TestAbandonedCellDoesNotResume(t *testing.T) {
	n, stopped := open(t), quiet()
	mustRun(t, n, `import "sync"; var mu sync.Mutex; var rw sync.RWMutex; keep := 42; mu.Lock(); rw.Lock()`)
	for _, lock := range []string{"mu", "rw"} {
		interrupt(t, n, "go func() { time.Sleep(5 * time.Millisecond); fmt.Print(1) }(); "+lock+".Lock(); keep = 1")
		mustRun(t, n, lock+".Unlock()")
	}
	eventually(t, "the cell to exit", stopped)
	if got := mustRun(t, n, "fmt.Sprint(keep, mu.TryLock())").Text(); got != "42 true" {
		t.Errorf("keep and whether the mutex is free: %s", got)
	}
}

func TestEarlierGoroutinesOutliveAnInterrupt(t *testing.T) {
	n, stopped := open(t), quiet()
	mustRun(t, n, "ch := make(chan int); go func() { for v := range ch { ch <- v + 1 } }()")
	interrupt(t, n, "fmt.Print(1); for {}")
	if got := mustRun(t, n, "ch <- 1; <-ch").Text(); got != "2" {
		t.Errorf("got %s", got)
	}
	if err := n.Session.(*Session).Reset(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "Reset to stop the goroutine", stopped)
}

func TestFatalThingsAreCellErrors(t *testing.T) {
	n := open(t)
	mustRun(t, n, `import ("log"; "os"; "runtime"; "sync"; "gonum.org/v1/gonum/optimize"; "gonum.org/v1/gonum/stat")
		keep := 42
		wide := mat.NewDense(2, 1e6, nil)
		bowl := optimize.Problem{Func: func(x []float64) float64 { return x[0] * x[0] }}`)
	for _, c := range []struct{ code, want string }{
		{"func() {\n defer fmt.Print(\"deferred\")\n os.Exit(3)\n}()", ":3: os.Exit(3) ended the cell"},
		{"go os.Exit(1); select {}", "os.Exit(1) ended the cell"},
		{"log.Fatalf(\"no %s\", \"data\")", ":1: log.Fatal ended the cell: no data"},
		{"runtime.Goexit()", "runtime.Goexit ended the cell"},
		{"x := make([]float64, 1e13)", ":1: panic: out of memory: make needs 80000.0 GB"},
		{"var x [1e13]float64", "is too large for the free memory"},
		{"var d mat.Dense; d.Mul(mat.NewDense(1e6, 1, nil), mat.NewDense(1, 1e6, nil))", "out of memory: Dense.Mul needs"},
		{"var d mat.Dense; v := mat.NewVecDense(1e6, nil); d.Outer(1, v, v)", "out of memory: Dense.Outer needs"},
		{"rand.Perm(1e12)", "out of memory: rand.Perm needs"},
		{"mat.NewDense(1e7, 1e7, nil)", "out of memory: mat.NewDense needs"},
		{"strings.Repeat(\"x\", 1e14)", "out of memory: strings.Repeat needs"},
		{"var mu sync.Mutex; mu.Unlock()", "unlock of unlocked mutex"},
		{"var mu sync.RWMutex; mu.RUnlock()", "RUnlock of unlocked RWMutex"},
		{"var mu sync.RWMutex; mu.Lock(); mu.RUnlock()", "RUnlock of unlocked RWMutex"},
		{"var mu sync.RWMutex; mu.RLock(); mu.Unlock()", "Unlock of unlocked RWMutex"},
		{"var mu sync.RWMutex; mu.RLocker().Unlock()", "RUnlock of unlocked RWMutex"},
		{"var l sync.Locker = &sync.Mutex{}; l.Unlock()", "unlock of unlocked mutex"},
		{"sync.NewCond(&sync.Mutex{}).Wait()", "unlock of unlocked mutex"},
		{"sync.NewCond(new(sync.RWMutex).RLocker()).Wait()", "RUnlock of unlocked RWMutex"},
		{"type locked struct{ sync.Mutex }\nsync.NewCond(&locked{}).Wait()", "unlock of unlocked mutex"},
		{"var s mat.SymDense; stat.CovarianceMatrix(&s, wide, nil)", "stat.CovarianceMatrix, with a variable in each column, needs"},
		{"var s mat.SymDense; stat.CorrelationMatrix(&s, wide, nil)", "out of memory: stat.CorrelationMatrix"},
		{"var s mat.SymDense; s.SymOuterK(1, wide.T())", "out of memory: SymDense.SymOuterK"},
		{"var svd mat.SVD; svd.Factorize(wide.T(), mat.SVDFull)", "mat.SVDThin may do"},
		{"var svd mat.SVD; svd.Factorize(wide, mat.SVDFull)", "out of memory: SVD.Factorize"},
		{"var qr mat.QR; qr.Factorize(wide.T()); qr.QTo(new(mat.Dense))", "out of memory: QR.QTo"},
		{"var lq mat.LQ; lq.Factorize(wide)", "out of memory: LQ.Factorize"},
		{"new(mat.Dense).Solve(wide, mat.NewDense(2, 1, nil))", "out of memory: Dense.Solve"},
		{"new(mat.VecDense).SolveVec(wide, mat.NewVecDense(2, nil))", "out of memory: VecDense.SolveVec"},
		{"new(mat.Dense).Kronecker(wide, wide)", "out of memory: Dense.Kronecker"},
		{"new(mat.Dense).Product(wide.T(), wide)", "out of memory: Dense.Product"},
		{"mat.NewTriDense(1e7, mat.Upper, nil)", "out of memory: mat.NewTriDense"},
		{"mat.DenseCopyOf(mat.NewDiagDense(1e6, nil))", "out of memory: mat.DenseCopyOf"},
		{"\noptimize.Minimize(bowl, []float64{1}, nil, &optimize.GuessAndCheck{})", ":2: panic: runtime error: invalid memory address"},
		{"optimize.Minimize(bowl, []float64{1}, &optimize.Settings{Concurrent: 4}, &optimize.GuessAndCheck{})", "check the method's fields"},
		{"optimize.Minimize(bowl, []float64{1}, nil, &optimize.NelderMead{InitialVertices: [][]float64{{1}}})", "in *optimize.NelderMead"},
		{"var wg sync.WaitGroup; wg.Add(1)\ngo func() {\n defer wg.Done()\n panic(\"worker\")\n}()\nwg.Wait()", ":4: panic: worker"},
		{"ch := make(chan int)\ngo func() { var p *int; ch <- *p }()\n<-ch", ":2: panic: runtime error: invalid memory address"},
		{"time.AfterFunc(0, func() { panic(\"timer\") }); select {}", "panic: timer"},
		{"f := func(x []float64) float64 {\n return x[5]\n}\noptimize.Minimize(optimize.Problem{Func: f}, []float64{1}, nil, nil)", ":2: panic: runtime error: index out of range [5]"},
	} {
		o := n.Run(t.Context(), c.code)
		if o.Err == nil || !strings.Contains(o.Err.Error(), c.want) || o.Stdout != "" {
			t.Errorf("%s\nprints %q and ends with %v; want %q", c.code, o.Stdout, o.Err, c.want)
		}
	}
	if got := mustRun(t, n, "keep").Text(); got != "42" {
		t.Errorf("keep is %s", got)
	}
}

func TestGuardsLetSoundCallsPass(t *testing.T) {
	n := open(t)
	mustRun(t, n, `import ("sync"; "gonum.org/v1/gonum/optimize")`)
	for code, want := range map[string]string{
		`var mu sync.RWMutex; mu.RLock(); done := make(chan int)
		go func() { mu.Lock(); mu.Unlock(); done <- 1 }()
		for mu.TryRLock() { mu.RUnlock() } // until the writer waits
		mu.RUnlock(); <-done`: "1",
		`c := sync.NewCond(new(sync.Mutex)); ready := false; c.L.Lock()
		go func() { c.L.Lock(); ready = true; c.L.Unlock(); c.Signal() }()
		for !ready { c.Wait() }; c.L.Unlock(); ready`: "true",
		`bowl := optimize.Problem{Func: func(x []float64) float64 { return x[0] * x[0] }}
		r := optimize.Minimize(bowl, []float64{1}, nil, &optimize.ListSearch{Locs: mat.NewDense(2, 1, []float64{3, 2})})
		fmt.Sprint(r.F, r.Status)`: "4 MethodConverge",
	} {
		if got := mustRun(t, n, code).Text(); got != want {
			t.Errorf("%s\ngives %s, want %s", code, got, want)
		}
	}
}

func TestUnawaitedGoroutineIsReported(t *testing.T) {
	n := open(t)
	mustRun(t, n, "start := make(chan int)\ngo func() { <-start; panic(\"late\") }()")
	stderr := mustRun(t, n, "close(start)").Stderr
	eventually(t, "the report", func() bool {
		stderr += mustRun(t, n, "").Stderr
		return stderr == "a goroutine failed: In[1]:2: panic: late\n"
	})
}

func TestTraceback(t *testing.T) {
	n := open(t)
	mustRun(t, n, "type grid []int\nfunc (g grid) at(i int) int {\n\treturn g[i]\n}")
	for _, c := range []struct{ code, want string }{
		{"g := grid{1}\ng.at(2)", "panic: runtime error: index out of range [2] with length 1\n" +
			"at In[1]:3, in grid.at\n    return g[i]\nat In[2]:2\n    g.at(2)"},
		{"\té := 1 + nothing", "In[3]:1:12: undefined: nothing\n  é := 1 + nothing\n           ^\nNothing in this cell ran."},
	} {
		e := new(kernel.Error)
		if !errors.As(n.Run(t.Context(), c.code).Err, &e) || strings.Join(e.Traceback, "\n") != c.want {
			t.Errorf("got\n%s\nwant\n%s", strings.Join(e.Traceback, "\n"), c.want)
		}
	}
}

func TestInterruptStopsAFit(t *testing.T) {
	n, stopped := open(t), quiet()
	mustRun(t, n, "x, y := make([]float64, 5000), make([]float64, 5000)\nfor i := range x { x[i], y[i] = float64(i), math.Sin(float64(i)/50) }")
	interrupt(t, n, "go func() { time.Sleep(100 * time.Millisecond); fmt.Print(1) }()\nm := gp.Fit(\"se+noise\", x, y)")
	eventually(t, "the fit to stop", stopped)
	if o := n.Run(t.Context(), "m"); o.Err == nil {
		t.Error("the interrupted cell declared its model")
	}
}
