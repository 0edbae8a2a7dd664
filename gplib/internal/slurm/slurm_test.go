package slurm

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpnb/gpnb/gplib/internal/task"
)

// The tests against Slurm itself are in cmd/gpnb.

// simulate runs rounds until no task is left. A job ends at a deadly task, or when it has done so many.
func simulate(t interface{ Fatalf(string, ...any) }, seconds []float64, jobs, stamina int, deadly func(int) bool) (lost, started []int, rounds int) {
	l, started := newLedger(seconds), make([]int, len(seconds))
	for ; l.left > 0; rounds++ {
		shares, before := l.deal(jobs), l.left
		if len(shares) == 0 || len(shares) > jobs {
			t.Fatalf("%d jobs in a round of at most %d", len(shares), jobs)
		}
		for _, share := range shares {
			for done, i := range share {
				if started[i]++; deadly(i) || done == stamina {
					break
				}
				if !l.finish(i) {
					t.Fatalf("task %d was done twice", i)
				}
			}
		}
		for _, loss := range l.judge(shares, l.left < before) {
			lost = append(lost, loss.task)
		}
	}
	slices.Sort(lost)
	return lost, started, rounds
}

func TestOnlyTasksThatEndTheirJobsAreGivenUp(t *testing.T) {
	for seed := range 200 {
		rapid.Custom(func(r *rapid.T) bool {
			seconds := rapid.SliceOfN(rapid.Float64Range(0, 10), 3, 60).Draw(r, "seconds")
			deadly := rapid.SliceOfNDistinct(rapid.IntRange(0, len(seconds)-1), 0, 2, rapid.ID).Draw(r, "deadly")
			jobs, stamina := rapid.IntRange(1, 8).Draw(r, "jobs"), rapid.IntRange(1, 60).Draw(r, "stamina")
			lost, started, _ := simulate(t, seconds, jobs, stamina, func(i int) bool { return slices.Contains(deadly, i) })
			if !slices.Equal(lost, slices.Sorted(slices.Values(deadly))) || slices.Max(started) > maxAttempts {
				t.Fatalf("with %d jobs, lost %v for the deadly %v, after %v starts", jobs, lost, deadly, started)
			}
			return true
		}).Example(seed)
	}
}

func TestABrokenClusterIsSoonGivenUp(t *testing.T) {
	if lost, _, rounds := simulate(t, make([]float64, 1000), 4, 0, func(int) bool { return true }); len(lost) != 1000 || rounds != maxAttempts {
		t.Errorf("lost %d tasks in %d rounds", len(lost), rounds)
	}
}

func TestPacking(t *testing.T) {
	for _, c := range []struct {
		asked       int
		seconds     float64
		limit, want int
	}{{0, 1, 1001, 4}, {0, 3000, 1001, 100}, {0, 1e9, 1001, 500}, {0, 1e9, 50, 50}, {2000, 1, 1001, 1001}, {2, 1e9, 1001, 2}} {
		if got := jobCount(c.asked, c.seconds, c.limit); got != c.want {
			t.Errorf("%+v: got %d jobs", c, got)
		}
	}
	shares := newLedger([]float64{1, 1, 4, 1, 1}).deal(2)
	if !slices.EqualFunc(shares, [][]int{{2}, {0, 1, 3, 4}}, slices.Equal) {
		t.Errorf("the shares are %v", shares)
	}
	for config, want := range map[string]int{"": 1001, "MaxArraySize            = 40000\n": 40000, "MaxArraySize = 900\nSchedulerParameters = defer,max_array_tasks=70": 70} {
		if got := arrayLimit(config); got != want {
			t.Errorf("%q: got %d", config, got)
		}
	}
}

func TestReadingTheQueue(t *testing.T) {
	q := parseQueue("CLUSTER: big\nPENDING|7|a|1|None\nPENDING|7|a,b|2|Priority\nCOMPLETING|7|a|1|None\nRUNNING|7|a|1|None\nTIMEOUT|6|a|1|TimeLimit\n")
	if q != (queue{running: 2, waiting: 2, arrayID: "7", reason: "Priority", partitions: "a,b", nodes: 2}) {
		t.Errorf("got %#v", q)
	}
}

func TestOnlyReasonsThatWaitingCannotMendAreHopeless(t *testing.T) {
	never := append(strings.Fields(`PartitionTimeLimit BadConstraints MaxMemPerLimit AccountNotAllowed QOSNotAllowed InvalidQOS
		QOSMaxMemoryPerJob QOSMaxCpuPerJobLimit QOSMaxMemoryPerNode QOSMaxWallDurationPerJobLimit QOSMaxCpuMinutesPerJobLimit
		AssocMaxMemPerJob AssocMaxCpuPerJobLimit AssocMaxGRESPerNode QOSMinCpuNotSatisfied QOSMinGRES`),
		"Job's account not known, so it can't use this partition (a allows x)",
		"Job's QOS not permitted to use this partition (a allows x not y)")
	later := strings.Fields(`Priority Resources PartitionDown PartitionConfig PartitionNodeLimit JobHeldUser BeginTime Dependency
		QOSMaxJobsPerUserLimit QOSMaxCpuPerUserLimit QOSMaxNodePerUserLimit QOSMaxMemoryPerUser AssocMaxJobsLimit
		MaxNodePerAccount AssocGrpCpuLimit QOSGrpMemLimit ReqNodeNotAvail JobArrayTaskLimit`)
	for _, reason := range slices.Concat(never, later) {
		if got := (queue{reason: reason, partitions: "a"}).hopeless(); got != slices.Contains(never, reason) {
			t.Errorf("%s: hopeless is %v", reason, got)
		}
	}
	if (queue{reason: "PartitionTimeLimit", partitions: "a,b"}).hopeless() || !(queue{reason: "InvalidQOS", partitions: "a,b"}).hopeless() {
		t.Error("with two partitions, only a reason that holds for both is hopeless")
	}
}

func TestJobsThatDoNotFitAreToldFromAPartitionThatIsDown(t *testing.T) {
	for _, c := range []struct {
		reason string
		nodes  int
		sinfo  string
		want   bool
	}{
		{"PartitionConfig", 1, "CLUSTER: big\nup|2|1-infinite\n", true},
		{"PartitionConfig", 1, "down|2|1-infinite\n", false},
		{"PartitionConfig", 1, "", false},
		{"PartitionNodeLimit", 2, "up|1|1-infinite\n", true},
		{"PartitionNodeLimit", 2, "up|9|1\n", true},
		{"PartitionNodeLimit", 1, "up|9|2-4\n", true},
		{"PartitionNodeLimit", 2, "up|2|1-4\n", false}, // a node is drained
	} {
		if got := (queue{reason: c.reason, nodes: c.nodes}).misfitIn(c.sinfo); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestOptionsThatWouldHideTheJobsAreRefused(t *testing.T) {
	if err := CheckOptions([]string{"--account=lab", "-pshort", "--exclusive", "--comment=a b; c", "--wait-all-nodes=1",
		"--time=5", "--time-min=1", "--mem=1G", "--mem-bind=local", "--cluster-constraint=x", "-vv", "-Aoak"}); err != nil {
		t.Error(err)
	}
	for _, o := range []string{"", "--", "short", "--time 5", "--array=1-2", "-Jmine", "--wrap=ls", "-Mother",
		"-", "--=x", "--test", "--te", "--arr=1", "--out=x", "--cluster=x", "--job=x", "-vW", "-HJmine"} {
		if CheckOptions([]string{o}) == nil {
			t.Errorf("%q was accepted", o)
		}
	}
	for _, both := range [][]string{{"--time=5", "-t10"}, {"--partition=a", "--part=b"}, {"--mem=1G", "--mem=2G"}} {
		if err := CheckOptions(both); err == nil || !strings.Contains(err.Error(), "would ignore") {
			t.Errorf("%q: got %v", both, err)
		}
	}
}

var halves = task.Define("half", func(_ context.Context, _ struct{}, n int) (int, error) {
	if n%2 == 1 {
		return 0, errors.New("odd")
	}
	return n / 2, nil
})

// byHand is a cluster that does one round in this process, with a cut-off copy of each file of results.
type byHand struct{ t *testing.T }

func (c byHand) Run(ctx context.Context, b task.Batch, done func(task.Outcome) error) error {
	root := c.t.TempDir()
	stub := filepath.Join(root, "program")
	err := os.WriteFile(stub, []byte("program"), 0o600)
	f, openErr := openFolder(root, program{stub, "1"}, b)
	if err = errors.Join(err, openErr); err != nil {
		return err
	}
	round, err := f.writeRound(ctx, b, [][]int{{2, 0}, {1}}, false)
	err = errors.Join(err, f.prepare(b), Work(ctx, round, 0), Work(ctx, round, 1))
	files, _ := filepath.Glob(filepath.Join(f.dir, resultsDir, "*"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		err = errors.Join(err, os.WriteFile(file+resultsSuffix, content[:len(content)-1], 0o600))
	}
	if info, _ := os.Stat(filepath.Dir(f.dir)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		c.t.Errorf("the folder's mode is %v", info.Mode())
	}
	return errors.Join(err, f.readResults(done), f.readResults(done))
}

func TestEachOutcomeIsReadOnceAndWhole(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its paths have backslashes")
	}
	got := map[int][]any{}
	err := halves.Run(t.Context(), byHand{t}, task.Job[struct{}, int]{Tasks: []int{8, 3, 2}}, func(i, half int, err error) error {
		got[i] = append(got[i], half, err != nil)
		return nil
	})
	if err != nil || !slices.Equal(slices.Concat(got[0], got[1], got[2]), []any{4, false, 0, true, 1, false}) {
		t.Errorf("got %v and the error %v", got, err)
	}
}

func TestTheDigestFollowsTheTasksAndTheBuild(t *testing.T) {
	seen := map[string]bool{}
	for _, parts := range [][]string{{"a", "k", "1", "2", "3"}, {"b", "k", "1", "2", "3"}, {"a", "l", "1", "2", "3"}, {"a", "k", "12", "3"}, {"a", "k", "1", "23"}, {"a", "k", "1", "3", "2"}} {
		b := task.Batch{Kind: parts[1], Shared: json.RawMessage(parts[2])}
		for _, p := range parts[3:] {
			b.Tasks = append(b.Tasks, json.RawMessage(p))
		}
		seen[digest(program{digest: parts[0]}, b)] = true
	}
	if len(seen) != 6 {
		t.Errorf("six batches have %d digests", len(seen))
	}
}

func TestLastWords(t *testing.T) {
	dir := t.TempDir()
	if got := lastWords(dir, 0); !strings.Contains(got, "cannot see") {
		t.Errorf("with no log: %s", got)
	}
	for log, want := range map[string]string{
		"": "without a word",
		"slurmstepd-one: error: *** JOB 2 ON one CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***\n": "raise --time",
		"panic: boom\n\ngoroutine 1": `"panic: boom"`,
	} {
		if err := os.WriteFile(filepath.Join(dir, "0.log"), []byte(log), 0o600); err != nil || !strings.Contains(lastWords(dir, 0), want) {
			t.Errorf("%q: got %s, want %q", log, lastWords(dir, 0), want)
		}
	}
}

func TestAnotherProgramNeedsGpnb(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if _, err := findProgram(); err == nil || !strings.Contains(err.Error(), "this program is not gpnb") {
		t.Errorf("with none: %v", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "gpnb"), []byte("#!/bin/sh\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	if _, err := findProgram(); runtime.GOOS != "windows" && (err == nil || !strings.Contains(err.Error(), "not that program itself")) {
		t.Errorf("with a wrapper: %v", err)
	}
	released, local := &debug.Module{Path: module, Version: "v1.2.0"}, &debug.Module{Path: module, Version: "v0.0.0", Replace: &debug.Module{Version: "(devel)"}}
	if version(&debug.BuildInfo{Deps: []*debug.Module{released}}) != "v1.2.0" || version(&debug.BuildInfo{Deps: []*debug.Module{local}}) != "" {
		t.Error("the library's version was misread")
	}
}
