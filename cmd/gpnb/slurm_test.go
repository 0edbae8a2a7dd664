package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// These tests need the cluster of scripts/test-slurm.sh: nodes "one" and "two", and arrays of at most 6.

// A site is a test's folder on the cluster.
type site struct {
	*testing.T
	dir string
}

func onSlurm(t *testing.T, files ...string) site {
	if os.Getenv("GPNB_TEST_SLURM") == "" {
		t.Skip("run make test-slurm")
	}
	t.Parallel()
	return site{t, folder(t, files...)}
}

func (s site) run(line string) outcome {
	s.Helper()
	return gpnb(s.T, s.dir, strings.Fields(line)...)
}

// start begins to fit the sensors in one job, and returns its process and a function that waits for it.
func (s site) start() (*os.Process, func() outcome) {
	var stdout, stderr bytes.Buffer
	cmd := gpnbCommand(s.T, s.dir, strings.Fields(inOneJob)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
	return cmd.Process, func() outcome {
		_ = cmd.Wait()
		return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	}
}

func (s site) slurm(command ...string) string {
	s.Helper()
	out, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v: %s", command, err, out)
	}
	return string(out)
}

type slurmJob struct{ id, state, node, limit, memory, round string }

// jobs returns those that were submitted from the folder: all, or those in some states.
func (s site) jobs(states ...string) (jobs []slurmJob) {
	for line := range strings.Lines(s.slurm("squeue", "--noheader", "--array", "--states=all", "--format=%i|%T|%N|%l|%m|%Z")) {
		f := strings.Split(strings.TrimSpace(line), "|")
		if strings.HasPrefix(f[5], s.dir) && (states == nil || slices.Contains(states, f[1])) {
			jobs = append(jobs, slurmJob{f[0], f[1], f[2], f[3], f[4], f[5]})
		}
	}
	return jobs
}

func (s site) await(what string, ready func() bool) {
	s.Helper()
	for began := time.Now(); !ready(); time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			s.Fatalf("gave up waiting for %s; the jobs are %v", what, s.jobs())
		}
	}
}

func (s site) results() []string {
	files, _ := filepath.Glob(filepath.Join(s.dir, "gpnb-jobs/*/*/results/*.gob"))
	return files
}

// awaitMidway returns once a job has written results and is still running.
func (s site) awaitMidway() (running []slurmJob) {
	s.await("the first results", func() bool { return s.results() != nil })
	if running = s.jobs("RUNNING"); running == nil {
		s.Fatalf("the jobs ended too soon to be disturbed: %v", s.jobs())
	}
	return running
}

func (s site) awaitEmptyQueue() {
	s.await("the queue to empty", func() bool { return s.jobs("PENDING", "RUNNING", "COMPLETING") == nil })
}

func (s site) wantLocal(line string, got outcome) {
	s.Helper()
	if remote, local := timeless(s.T, got), timeless(s.T, s.run(line)); remote != local {
		s.Errorf("%s gives\n%.2000s\non Slurm, and here\n%.2000s", line, remote, local)
	}
}

// manySensors takes a few seconds to fit, which leaves time to disturb a job.
func manySensors() string {
	names := make([]string, 150)
	for k := range names {
		names[k] = fmt.Sprint("s", k)
	}
	return sensorsCSV(250, names...)
}

const (
	fitSensors = "fit d.csv --by sensor --json"
	inOneJob   = fitSensors + " --on slurm --jobs 1"
)

func TestSlurmGroupsEqualLocalOnes(t *testing.T) {
	hostile := []string{"$(touch pwned)", "../../pwned", "a b; touch pwned", "%j", "-x", "`touch pwned`", "é\n#SBATCH --wrap=x"}
	s := onSlurm(t, "d.csv", sensorsCSV(30, hostile...)+"1,2,one row\n1,,empty\n")
	line := fitSensors + " --at 1,2 --mean linear --save "
	remote := s.run(line + "remote.gpnb --on slurm --jobs 100 --time 7 --mem 100M --sbatch=--cpus-per-task=2")
	s.wantLocal(line+"local.gpnb", remote)
	if readFile(t, s.dir, "remote.gpnb") != readFile(t, s.dir, "local.gpnb") {
		t.Error("the saved files differ")
	}
	s.awaitEmptyQueue()
	jobs := s.jobs()
	if len(jobs) != 2*6 || slices.ContainsFunc(jobs, func(j slurmJob) bool { return j.limit != "7:00" || j.memory != "100M" }) {
		t.Errorf("want full arrays to fit and to predict, with the limits asked for; got %v", jobs)
	}
	_ = filepath.WalkDir(filepath.Dir(s.dir), func(path string, _ os.DirEntry, _ error) error {
		if strings.Contains(path, "pwned") {
			t.Errorf("a group's name became the file %s", path)
		}
		return nil
	})

	s.wantLocal(line+"local.gpnb", s.run(line+"remote.gpnb --on slurm"))
	if again := s.jobs(); len(again) != len(jobs) {
		t.Errorf("finished work was submitted again: %v", again)
	}
	s.wantLocal(fitSensors+" --seed 2", s.run(fitSensors+" --seed 2 --on slurm --jobs 1"))
}

func TestSlurmFoldsAndChainsEqualLocalOnes(t *testing.T) {
	s := onSlurm(t, "d.csv", sensorsCSV(12, "a", "b", "c"))
	for line, on := range map[string]string{
		"fit d.csv -x t -y y -c se(l=1,sf=1)+noise --bayes --inducing 4 --json": "--partition second",
		"fit d.csv --folds 3 --json": "--sbatch=--exclude=two",
	} {
		s.wantLocal(line, s.run(line+" --on slurm "+on))
	}
	s.awaitEmptyQueue()
	nodes := map[string]int{}
	for _, j := range s.jobs() {
		nodes[j.node]++
	}
	if nodes["two"] != 4 || nodes["one"] != 3 {
		t.Errorf("want four chains on one node and three folds on the other; got %v", nodes)
	}
}

func TestSlurmRetriesAJobKilledMidway(t *testing.T) {
	s := onSlurm(t, "d.csv", manySensors())
	_, wait := s.start()
	killed := s.awaitMidway()[0]
	s.slurm("scancel", "--batch", "--signal=KILL", killed.id)
	var retried []slurmJob
	s.await("a second round", func() bool {
		retried = slices.DeleteFunc(s.jobs("PENDING", "RUNNING"), func(j slurmJob) bool { return j.round == killed.round })
		return len(retried) > 0
	})
	if first, second := readFile(t, killed.round, "0.json"), readFile(t, retried[0].round, "0.json"); len(second) >= len(first) {
		t.Error("the second round has all the tasks of the first")
	}
	s.wantLocal(fitSensors, wait())
}

func TestSlurmInterruptCancelsAndARepeatResumes(t *testing.T) {
	s := onSlurm(t, "d.csv", manySensors())
	process, wait := s.start()
	s.awaitMidway()
	_ = process.Signal(os.Interrupt)
	if out := wait(); out.exit != exitFailure || !strings.Contains(out.stderr, "interrupted") {
		t.Fatalf("got %+v", out)
	}
	if s.awaitEmptyQueue(); len(s.jobs("CANCELLED")) != 1 {
		t.Fatalf("the job was not cancelled: %v", s.jobs())
	}
	// What was half written counts for nothing.
	if err := os.WriteFile(s.results()[0]+".gob", []byte(readFile(t, s.results()[0])[:100]), 0o600); err != nil {
		t.Fatal(err)
	}

	// A run that is killed leaves its job to the next two, which share it.
	process, wait = s.start()
	s.await("a second job", func() bool { return len(s.jobs()) == 2 })
	_ = process.Kill()
	wait()
	left := s.jobs("PENDING", "RUNNING", "COMPLETING", "COMPLETED")
	if tasks := strings.Count(readFile(t, left[0].round, "0.json"), `"Cov"`); tasks == 0 || tasks >= 150 {
		t.Errorf("the repeat submitted %d of 150 tasks", tasks)
	}
	_, waitOther := s.start()
	out := s.run(inOneJob)
	if s.wantLocal(fitSensors, out); timeless(t, waitOther()) != timeless(t, out) || len(s.jobs()) != 2 {
		t.Errorf("two runs at once differ, or did not share a job: %v", s.jobs())
	}
}

// No Go program can start with this.
const doomed = " --on slurm --jobs 1 --sbatch=--export=ALL,GOMEMLIMIT=nonsense"

func TestSlurmGivesUpWithTheReason(t *testing.T) {
	s := onSlurm(t, "d.csv", sensorsCSV(5, "a"))
	for flags, want := range map[string]string{
		" --on slurm --partition nowhere": "sbatch failed: invalid partition",
		" --on slurm --time 61":           "PartitionTimeLimit",
		doomed:                            "no task finished: after 3 attempts",
	} {
		if out := s.run(fitSensors + flags); out.exit != exitFailure || !strings.Contains(out.stderr, want) {
			t.Errorf("%s: got %+v, want %q", flags, out, want)
		}
	}
	if s.awaitEmptyQueue(); len(s.jobs("FAILED")) != 3 {
		t.Errorf("want three attempts, got %v", s.jobs())
	}
}

func TestSlurmJobsThatCanNeverStartAreCancelled(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"--partition small --mem 500":                   "MaxMemPerLimit",
		"--partition second --sbatch=--nodes=2":         "PartitionNodeLimit",
		"--partition second --sbatch=--cpus-per-task=8": "PartitionConfig",
		"--partition private":                           "can't use this partition",
	} {
		t.Run(want, func(t *testing.T) {
			s := onSlurm(t, "d.csv", sensorsCSV(5, "a"))
			out := s.run(inOneJob + " " + flags)
			if _, why, _ := strings.Cut(out.stderr, "would wait for ever"); out.exit != exitFailure || !strings.Contains(why, want) {
				t.Errorf("got %+v", out)
			}
			s.awaitEmptyQueue()
		})
	}
}

func TestSlurmSaysInALogWhyJobsWait(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		"fit":    inOneJob + " --partition closed",
		"search": "search d.csv -x t -y y --on slurm --partition closed",
		"run":    "run cells.go",
	} {
		t.Run(name, func(t *testing.T) {
			s := onSlurm(t, "d.csv", sensorsCSV(20, "a"),
				"cells.go", `gp.FitBy("se+noise", []int{1, 2, 3}, []int{1, 3, 2}, []int{1, 1, 1}, gp.On("slurm", "-pclosed"))`)
			log, err := os.Create(filepath.Join(s.dir, "nohup.out"))
			if err != nil {
				t.Fatal(err)
			}
			defer log.Close()
			cmd := gpnbCommand(t, s.dir, strings.Fields(line)...)
			cmd.Stderr = log
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			s.await("the reason", func() bool { return strings.Contains(readFile(t, log.Name()), "wait in Slurm's queue (PartitionDown)") })
			_ = cmd.Process.Signal(os.Interrupt)
			_ = cmd.Wait()
			s.awaitEmptyQueue()
		})
	}
}

func TestSlurmTakesUpJobsWhoseSubmissionSeemedToFail(t *testing.T) {
	s := onSlurm(t, "d.csv", sensorsCSV(5, "a"))
	sbatch, _ := exec.LookPath("sbatch")
	wrapper := "#!/bin/sh\n" + sbatch + ` "$@" --begin=now+2; echo 'sbatch: error: Socket timed out on send/recv operation' >&2; exit 1`
	if err := os.WriteFile(filepath.Join(s.dir, "sbatch"), []byte(wrapper), 0o700); err != nil {
		t.Fatal(err)
	}
	cmd := gpnbCommand(t, s.dir, strings.Fields(inOneJob)...)
	cmd.Env = append(cmd.Env, "PATH="+s.dir+":"+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil || len(s.jobs()) != 1 {
		t.Errorf("got %v, the jobs %v, and %s", err, s.jobs(), out)
	}
}

// This cluster enforces no limit, so only the environment tells of it.
func TestSlurmJobsKeepToTheirMemory(t *testing.T) {
	t.Parallel()
	for name, flag := range map[string]string{"node": "--mem 120M", "cpu": "--sbatch=--mem-per-cpu=120M"} {
		t.Run(name, func(t *testing.T) {
			s := onSlurm(t, "d.csv", sensorsCSV(5000, "a"))
			out := s.run(inOneJob + " -c se(1,1)+noise(1) --method exact " + flag)
			if out.exit != exitFailure || !strings.Contains(out.stderr, "free") {
				t.Errorf("got %+v", out)
			}
		})
	}
}

func TestSlurmMakesARowOfATaskThatEndsItsJobs(t *testing.T) {
	s := onSlurm(t, "d.csv", sensorsCSV(5, "a")+"-1,1,below\n-2,2,below\n")
	line := fitSensors + " -c custom(min(x,z))+noise" // only its task finds that it is no covariance below 0
	s.wantLocal(line, s.run(line+" --on slurm"))
	// A repeat tries the group that failed, and that alone.
	if g := decodeGroups(t, s.run(line+doomed)); g[0].N != 5 || !strings.Contains(g[1].Error, "after 3 attempts") || !strings.Contains(g[1].Error, "GOMEMLIMIT") {
		t.Errorf("got %+v", g)
	}
}

func TestSlurmFromACell(t *testing.T) {
	s := onSlurm(t, "d.csv", sensorsCSV(20, "a", "b", "c"), "cells.go", `// %%
d := gp.Read("d.csv")
x, y, by := d.Col("t"), d.Col("y"), d.Col("sensor")
on := gp.On("slurm", "--time=5")
fmt.Println(gp.FitBy("se+noise", x, y, by, on, gp.Jobs(2)).String() == gp.FitBy("se+noise", x, y, by).String())
_, err := gp.FitBy("se+noise", x, y, by, on, gp.MeanFunc(func(x []float64) float64 { return x[0] }))
fmt.Println(err)
`)
	if out := s.run("run cells.go"); !strings.HasPrefix(out.stdout, "true\nthe mean function is a Go function") || len(s.jobs()) != 2 {
		t.Errorf("got %+v and the jobs %v", out, s.jobs())
	}
}
