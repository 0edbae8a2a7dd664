"""What is said, and what is left running, when a process of the kernel dies."""

import psutil
import pytest
from frontend import eventually, started

RACE = """import "sync"
counts := map[int]int{}
var wg sync.WaitGroup
for range 8 {
    wg.Go(func() {
        for i := 0; ; i++ {
            key := rand.IntN(1000)
            counts[key]++
        }
    })
}
wg.Wait()"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_fatal_error_names_its_cause_and_line(kernel):
    kernel.run("keep := 42")
    error = kernel.run(RACE).error
    assert "fatal error: concurrent map" in error and "sync.Mutex" in error
    assert "at In[2]:8\n    counts[key]++" in error
    assert "run the earlier cells again" in error
    assert "undefined: keep" in kernel.run("keep").error
    assert kernel.run("1 + 1").text == "2"


def test_a_kill_names_the_line_and_aborts_the_queue(kernel):
    request = kernel.client.execute('x := 1\nfmt.Println("running"); time.Sleep(time.Hour)\nx')
    queued = kernel.client.execute("1")
    next(kernel.published(request))
    kernel.worker.kill()  # as the system does when memory runs out
    error = kernel.collect(request).error
    assert "signal: killed" in error and "memory" in error and "at In[1]:2" in error
    assert kernel.reply(queued)["status"] == "aborted"
    assert kernel.run("1 + 1").text == "2"


def test_a_death_between_cells_is_told_by_the_next(kernel):
    worker = kernel.worker
    kernel.run(
        'import ("os"; "runtime")\ngo func() {\n'
        'for { if _, err := os.Stat("now"); err == nil { break } }\n'
        "runtime.SetFinalizer(1, nil)\n}()"
    )
    with open(f"{worker.cwd()}/now", "w"):
        assert eventually(lambda: not worker.is_running())
    assert kernel.reply(kernel.client.complete("math.Flo"))["status"] == "ok"
    cell = kernel.run('fmt.Println("ran")')
    assert "SetFinalizer" in cell.error and "at In[1]:4" in cell.error
    assert "did not run" in cell.error and cell.printed == ""
    assert kernel.run("1 + 1").text == "2"


def test_common_slips_cost_no_state(kernel):
    kernel.run('import ("sync"; "gonum.org/v1/gonum/optimize"; "gonum.org/v1/gonum/stat")')
    kernel.run("wide := mat.NewDense(3, 1e6, nil)")
    for code in [
        "var mu sync.RWMutex; mu.Lock(); mu.RUnlock()",
        "sync.NewCond(&sync.Mutex{}).Wait()",
        "stat.CovarianceMatrix(new(mat.SymDense), wide, nil)",
        "new(mat.SVD).Factorize(wide.T(), mat.SVDFull)",
        "p := optimize.Problem{Func: func([]float64) float64 { return 0 }}; "
        "optimize.Minimize(p, []float64{1}, nil, &optimize.GuessAndCheck{})",
    ]:
        assert code[:40] in kernel.run(code).error
        assert kernel.run("wide.At(0, 0)").text == "0"


@pytest.mark.parametrize("how", ["shutdown", "hard shutdown", "kill", "kill the worker"])
def test_shells_end_with_the_kernel(how):
    with started() as kernel:
        background = psutil.Process(int(kernel.run("!sleep 100 >/dev/null 2>&1 & echo $!").printed))
        next(kernel.published(kernel.client.execute("!sleep 100 | (echo; cat)")))
        family = [background, *kernel.process.children(recursive=True)]
        assert not has_ended(background) and len(family) > 4
        if how == "kill":
            kernel.process.kill()
        elif how == "kill the worker":
            kernel.worker.kill()
        else:
            kernel.manager.shutdown_kernel(now=how == "hard shutdown")
        assert eventually(lambda: all(map(has_ended, family)), seconds=30)
