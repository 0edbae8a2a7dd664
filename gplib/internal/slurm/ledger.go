package slurm

import (
	"cmp"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/task"
)

// Unless the user says, each job gets at least jobSeconds of work, beside which
// scheduling costs little. A few jobs cost no more than one, and the guess may be low.
const (
	jobSeconds           = 30
	fewestJobs, mostJobs = 4, 500
)

func jobCount(asked int, seconds float64, limit int) int {
	return min(limit, cmp.Or(asked, int(max(fewestJobs, min(mostJobs, seconds/jobSeconds)))))
}

// A ledger knows which tasks are left, and which are suspected of ending their
// jobs, as one does that needs too much memory or time.
type ledger struct {
	seconds  []float64
	finished []bool
	cutOff   []int // how often each task was running when its job ended
	left     int
	barren   int // rounds in a row that finished nothing
	retrying bool
}

func newLedger(seconds []float64) *ledger {
	n := len(seconds)
	return &ledger{seconds: seconds, finished: make([]bool, n), cutOff: make([]int, n), left: n}
}

// finish reports whether the task was still to do.
func (l *ledger) finish(i int) bool {
	if i < 0 || i >= len(l.finished) || l.finished[i] {
		return false
	}
	l.finished[i] = true
	l.left--
	return true
}

func (l *ledger) secondsLeft() (total float64) {
	for i, s := range l.seconds {
		if !l.finished[i] {
			total += s
		}
	}
	return total
}

// deal shares tasks among at most so many jobs. A suspect gets a job of its own, in
// this round or a later one, so that it has all the time and holds up no other.
func (l *ledger) deal(jobs int) (shares [][]int) {
	var plain, suspects []int
	for _, i := range task.LongestFirst(l.seconds) {
		switch {
		case l.finished[i]:
		case l.cutOff[i] > 0:
			suspects = append(suspects, i)
		default:
			plain = append(plain, i)
		}
	}
	room := jobs
	if plain != nil {
		room /= 2
	}
	suspects = suspects[:min(len(suspects), room)]

	shares = make([][]int, min(len(plain), jobs-len(suspects)))
	loads := make([]float64, len(shares))
	for _, i := range plain {
		lightest := slices.Index(loads, slices.Min(loads))
		shares[lightest] = append(shares[lightest], i)
		loads[lightest] += max(l.seconds[i], 1e-6)
	}
	if l.retrying { // the longest are the likeliest to end a job
		for _, share := range shares {
			slices.Reverse(share)
		}
	}
	for _, i := range suspects {
		shares = append(shares, []int{i})
	}
	return shares
}

// A loss is a task that was given up, and a job whose log may say why.
type loss struct{ task, share int }

// judge takes note of a round whose jobs have all ended, and gives up the tasks
// that have had their attempts.
func (l *ledger) judge(shares [][]int, fruitful bool) (lost []loss) {
	l.retrying = true
	// Nothing is expected of a round of suspects.
	if fruitful {
		l.barren = 0
	} else if l.cutOff[shares[0][0]] == 0 {
		l.barren++
	}
	for k, share := range shares {
		if at := slices.IndexFunc(share, func(i int) bool { return !l.finished[i] }); at >= 0 {
			i := share[at]
			l.cutOff[i]++
			if l.cutOff[i] == maxAttempts && l.finish(i) {
				lost = append(lost, loss{i, k})
			}
		}
	}
	if l.barren == maxAttempts {
		for i := range l.finished {
			if l.finish(i) {
				lost = append(lost, loss{i, 0})
			}
		}
	}
	return lost
}
