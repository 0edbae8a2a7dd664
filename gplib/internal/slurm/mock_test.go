//go:build unix

package slurm

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/internal/progress"
)

// onMock drives a batch against shell scripts, which run in a folder of their own, for
// what a real cluster shows only after minutes. It interrupts at a notice that holds until.
func onMock(t *testing.T, sbatch, squeue, until string) (notices string, err error) {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("PATH", dir+":/bin:/usr/bin")
	for name, script := range map[string]string{"sbatch": sbatch, "squeue": squeue, "scancel": "", "scontrol": ""} {
		if err := os.WriteFile(name, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	b := task.Batch{Kind: "half", Shared: json.RawMessage("{}"), Tasks: []json.RawMessage{[]byte("2")}, Seconds: []float64{1}}
	f, err := openFolder(dir, program{filepath.Join(dir, "scancel"), "1"}, b)
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	var mu sync.Mutex
	var heard string
	ctx = progress.WithNotices(progress.With(ctx, nil), func(text string) {
		mu.Lock()
		defer mu.Unlock()
		heard += text + "\n"
		if until != "" && strings.Contains(text, until) {
			interrupt()
		}
	})
	r := &run{batch: b, folder: f, ledger: newLedger(b.Seconds)}
	err = r.end(ctx, r.drive(ctx))
	mu.Lock()
	defer mu.Unlock()
	return heard, err
}

func keepLimits(t *testing.T) {
	usual := limits
	t.Cleanup(func() { limits = usual })
}

const (
	fullQueue = "echo 'sbatch: error: Slurm temporarily unable to accept job, sleeping and retrying' >&2; exec sleep 600"
	timedOut  = "{ echo 'error: Socket timed out on send/recv operation' >&2; exit 1; }"
	held      = "if [ -e queued ]; then echo 'PENDING|7|main|1|JobHeldUser'; fi"
)

func TestAFullQueueIsToldInSbatchsWords(t *testing.T) {
	if limits.sbatch <= 120*time.Second {
		t.Error("sbatch would be killed before it gives up")
	}
	keepLimits(t)
	limits.sbatch, limits.patience = 500*time.Millisecond, 100*time.Millisecond
	notices, err := onMock(t, fullQueue, "", "")
	if err == nil || !strings.Contains(err.Error(), "unable to accept job") || !strings.Contains(notices, "trying again") {
		t.Errorf("got %v after the notices %q", err, notices)
	}
}

func TestAnInterruptEndsAWaitingSbatch(t *testing.T) {
	keepLimits(t)
	limits.grace = 50 * time.Millisecond
	if notices, err := onMock(t, fullQueue, "", "sbatch is waiting"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after the notices %q", err, notices)
	}
}

func TestPassingFailuresEndNoRun(t *testing.T) {
	for name, c := range map[string]struct{ sbatch, squeue string }{
		"a lost request":   {"[ -e tried ] || { touch tried; " + timedOut + "; }; echo job >>queued", held},
		"a lost answer":    {"echo job >>queued; " + timedOut, held},
		"the first squeue": {"echo job >>queued", "[ -e tried ] || { touch tried; " + timedOut + "; }; " + held},
	} {
		t.Run(name, func(t *testing.T) {
			notices, err := onMock(t, c.sbatch, c.squeue, "JobHeldUser")
			queued, _ := os.ReadFile("queued")
			if !errors.Is(err, context.Canceled) || string(queued) != "job\n" || !strings.Contains(notices, "Socket timed out") {
				t.Errorf("got %v and the jobs %q, after the notices %q", err, queued, notices)
			}
		})
	}
}

func TestAClusterThatNeverAnsweredIsNotWaitedFor(t *testing.T) {
	_, err := onMock(t, "", "echo 'Unable to contact slurm controller (connect failure)' >&2; exit 1", "")
	if err == nil || !strings.HasPrefix(err.Error(), "squeue failed: Unable to contact") {
		t.Errorf("got %v", err)
	}
}

func TestJobsDoNotInheritThisProcesssMemoryLimit(t *testing.T) {
	t.Setenv("MEM_LIMIT", "1000000000")
	t.Setenv("SLURM_MEM_PER_NODE", "1000")
	_, err := onMock(t, `echo "[$MEM_LIMIT$SLURM_MEM_PER_NODE]" >&2; exit 1`, "", "")
	if err == nil || err.Error() != "sbatch failed: []" {
		t.Errorf("got %v", err)
	}
}
