// Package slurm runs a batch of tasks as Slurm job arrays.
//
// All state is in a shared folder and in Slurm's queue. The folder and the jobs
// are named by a digest of the tasks and of the program that does them, so a
// second run of one batch, later or at the same time, finds the results and the
// jobs of the first. Whenever the queue is empty, what is missing is submitted.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/internal/progress"
)

const (
	// maxAttempts is how often a task may be cut off, and how many rounds in a row may finish nothing.
	maxAttempts = 3

	shortestPause, longestPause = 300 * time.Millisecond, 30 * time.Second
	// patience is how long squeue may keep failing, as it does while the controller restarts.
	patience = 10 * time.Minute
)

// A Cluster says how to submit. The zero value takes the defaults.
type Cluster struct {
	Options []string // for sbatch
	Jobs    int      // in an array
	Folder  string
}

// Run implements [task.Cluster].
func (c Cluster) Run(ctx context.Context, b task.Batch, done func(task.Outcome) error) error {
	if err := findCommands(); err != nil {
		return err
	}
	program, err := findProgram()
	if err != nil {
		return err
	}
	f, err := openFolder(c.Folder, program, b)
	if err != nil {
		return fmt.Errorf("the folder for the Slurm jobs: %w", err)
	}
	r := &run{Cluster: c, batch: b, folder: f, done: done, ledger: newLedger(b.Seconds)}
	// A failure may have been the node's, so one from an earlier run is tried again.
	if err := r.collect(false); err != nil || r.left == 0 {
		return err
	}
	return r.end(ctx, r.drive(ctx))
}

// A run is one process's view of a batch.
type run struct {
	Cluster
	*ledger
	batch  task.Batch
	folder *folder
	done   func(task.Outcome) error

	answered int      // tasks that a worker finished
	round    *round   // the latest that this run submitted, until it is judged
	rounds   []string // the folders of all of them
	lost     bool     // a task was given up
}

// A round is one job array.
type round struct {
	dir, id  string
	shares   [][]int // the tasks of each job, in order
	answered int     // before it began
}

// errOutOfTouch ends a run whose jobs may well be sound.
var errOutOfTouch = errors.New("the jobs were left alone, so repeat the command to take them up")

func (r *run) drive(ctx context.Context) error {
	began := time.Now()
	var heard time.Time // from squeue
	// A shared file system may show a file late, so the queue must be empty twice running.
	for wasEmpty := true; ; {
		jobs, queueErr := list(ctx, r.folder.jobName)
		if err := r.collect(true); err != nil || r.left == 0 {
			return err
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case queueErr != nil && heard.IsZero():
			return queueErr
		case queueErr != nil && time.Since(heard) > patience:
			return fmt.Errorf("%w; %w", queueErr, errOutOfTouch)
		case queueErr != nil:
			r.report(ctx, "squeue does not answer")
		case jobs.stuck != "":
			return fmt.Errorf("the jobs would wait for ever, for the reason that Slurm calls %s; check the partition, the time limit and the other options for sbatch", jobs.stuck)
		case jobs.empty() && wasEmpty:
			if err := r.nextRound(ctx); err != nil || r.left == 0 {
				return err
			}
			heard, wasEmpty = time.Now(), false
			r.report(ctx, "submitted")
		default:
			heard, wasEmpty = time.Now(), jobs.empty()
			r.report(ctx, jobs.String())
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause(began)):
		}
	}
}

// pause is a tenth of the time so far, within limits: a long run asks little of Slurm.
func pause(began time.Time) time.Duration {
	return max(shortestPause, min(longestPause, time.Since(began)/10))
}

func (r *run) report(ctx context.Context, state string) {
	n := len(r.batch.Tasks)
	detail := fmt.Sprintf("%s of %s done; Slurm: %s", phrase.Int(n-r.left), phrase.Int(n), state)
	if len(r.rounds) > 1 {
		detail += fmt.Sprintf(" (round %d)", len(r.rounds))
	}
	progress.Report(ctx, progress.Update{Task: r.batch.Title, Fraction: float64(n-r.left) / float64(n), Detail: detail})
}

// collect passes on the outcomes that have come since the last call.
func (r *run) collect(withFailures bool) error {
	return r.folder.readResults(func(o task.Outcome) error {
		if o.Failure != "" && !withFailures || !r.finish(o.Index) {
			return nil
		}
		r.answered++
		return r.done(o)
	})
}

// nextRound gives up the tasks that have had their attempts, and submits the rest.
func (r *run) nextRound(ctx context.Context) error {
	if err := r.judgeRound(); err != nil || r.left == 0 {
		return err
	}
	if r.rounds == nil {
		r.Jobs = jobCount(r.Jobs, r.secondsLeft(), maxArraySize(ctx))
		if err := r.folder.prepare(r.batch); err != nil {
			return err
		}
	}
	next := &round{shares: r.deal(r.Jobs), answered: r.answered}
	var err error
	if next.dir, err = r.folder.writeRound(ctx, r.batch, next.shares, r.rounds != nil); err == nil {
		next.id, err = submit(ctx, r.Options, r.folder.jobName, next.dir, r.folder.script(), len(next.shares))
	}
	if err != nil {
		os.RemoveAll(next.dir)
		return err
	}
	r.round, r.rounds = next, append(r.rounds, next.dir)
	return nil
}

func (r *run) judgeRound() error {
	last := r.round
	if last == nil {
		return nil
	}
	r.round = nil
	for _, l := range r.judge(last.shares, r.answered > last.answered) {
		why := fmt.Sprintf("after %d attempts, Slurm job %s_%d %s", maxAttempts, last.id, l.share, lastWords(last.dir, l.share))
		if r.lost = true; r.answered == 0 {
			return fmt.Errorf("no task finished: %s", why)
		}
		if err := r.done(task.Outcome{Index: l.task, Failure: "not finished: " + why}); err != nil {
			return err
		}
	}
	return nil
}

// end cancels what is no longer wanted, and removes the tasks unless their logs may tell something.
func (r *run) end(ctx context.Context, err error) error {
	if errors.Is(err, errOutOfTouch) {
		return err
	}
	// After a success, a running job is about to end well.
	cancelErr := cancel(context.WithoutCancel(ctx), r.folder.jobName, err == nil)
	if cancelErr != nil && err != nil && r.rounds != nil {
		return fmt.Errorf("%w; cancel the jobs with scancel --name=%s, as this failed: %w", err, r.folder.jobName, cancelErr)
	}
	if !r.lost {
		for _, dir := range r.rounds {
			os.RemoveAll(dir)
		}
	}
	return err
}
