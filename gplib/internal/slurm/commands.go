package slurm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// reserved are the options of sbatch that would hide the jobs or their logs, with their short forms.
var reserved = []string{
	"--array", "-a", "--job-name", "-J", "--chdir", "-D", "--output", "-o", "--error", "-e", "--clusters", "-M",
	"--wrap", "--wait", "-W", "--test-only", "--requeue", "--help", "-h", "--usage", "--version", "-V",
}

// CheckOptions refuses what cannot be passed on to sbatch.
func CheckOptions(options []string) error {
	for _, o := range options {
		name, _, _ := strings.Cut(o, "=")
		if !strings.HasPrefix(o, "--") {
			name = o[:min(2, len(o))]
		}
		switch {
		case !strings.HasPrefix(o, "-") || strings.Trim(name, "-") == "" || strings.ContainsAny(name, " \t\n"):
			return fmt.Errorf("%s is not an option of sbatch; write each with its value, as in --account=lab", phrase.Quote(o))
		case name == "--clusters" || name == "-M":
			return fmt.Errorf("%s would not reach squeue and scancel; set the environment variable SLURM_CLUSTERS instead", name)
		case slices.Contains(reserved, name):
			return fmt.Errorf("gpnb names, places and retries the jobs itself; leave out sbatch's %s", name)
		}
	}
	return nil
}

func findCommands() error {
	for _, name := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(name); err != nil {
			return fmt.Errorf("Slurm's %s is not on the PATH; run this on a login node of the cluster", name) //nolint:staticcheck // a name
		}
	}
	return nil
}

// command runs one of Slurm's, with no shell between.
func command(ctx context.Context, input, name string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &stdout, &stderr, time.Second
	// A user's defaults must not filter the queue, ask a question, or wait.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SQUEUE_") || strings.HasPrefix(v, "SCANCEL_") || strings.HasPrefix(v, "SBATCH_WAIT=")
	})
	if clusters := os.Getenv("SBATCH_CLUSTERS"); clusters != "" { // all three commands must speak of one cluster
		cmd.Env = append(cmd.Env, "SLURM_CLUSTERS="+clusters)
	}
	if err := cmd.Run(); err != nil {
		said := strings.ReplaceAll(strings.TrimSpace(stderr.String()), name+": error: ", "")
		return "", cmp.Or(ctx.Err(), fmt.Errorf("%s failed: %.500s", name, strings.ReplaceAll(cmp.Or(said, err.Error()), "\n", "; ")))
	}
	return stdout.String(), nil
}

var arrayLimits = regexp.MustCompile(`(?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+)`)

// maxArraySize returns the most jobs in an array whose indices start at 0.
func maxArraySize(ctx context.Context) int {
	config, _ := command(ctx, "", "scontrol", "show", "config")
	return arrayLimit(config)
}

func arrayLimit(config string) int {
	var limits []int
	for _, match := range arrayLimits.FindAllStringSubmatch(config, -1) {
		n, _ := strconv.Atoi(match[1])
		limits = append(limits, max(1, n)) // with 0, sbatch will say that arrays are off
	}
	if limits == nil {
		return 1001 // Slurm's default
	}
	return slices.Min(limits)
}

// submit starts an array of jobs in dir, and returns its number.
func submit(ctx context.Context, options []string, name, dir, script string, jobs int) (id string, err error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	// An sbatch that is killed may yet queue the jobs, after they were cancelled.
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer stop()
	// Of an option that is given twice, the last counts.
	out, err := command(ctx, script, "sbatch", slices.Concat(options, []string{
		"--parsable", "--no-requeue", "--job-name=" + name, "--array=0-" + strconv.Itoa(jobs-1),
		"--chdir=" + dir, "--output=" + logPattern, "--error=" + logPattern,
	})...)
	if err != nil && strings.Contains(err.Error(), "Submit") { // as in QOSMaxSubmitJobPerUserLimit
		err = fmt.Errorf("%w; ask for fewer than %d jobs with gp.Jobs or --jobs", err, jobs)
	}
	id, _, _ = strings.Cut(strings.TrimSpace(out), ";") // the cluster's name may follow
	return id, err
}

// A queue is the jobs of one name that have not ended.
type queue struct {
	running, waiting int
	reason           string // why the first waits
	stuck            string // a reason that waiting will not mend
}

var ended = []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}

// PartitionConfig is not among these: it is also the first word on a partition that is down for a while.
var hopeless = []string{
	"PartitionTimeLimit", "BadConstraints", "DependencyNeverSatisfied", "InvalidAccount", "InvalidQOS",
	"QOSMaxWallDurationPerJobLimit", "AssocMaxWallDurationPerJobLimit",
}

func own(name string) []string {
	return []string{"--name=" + name, "--user=" + strconv.Itoa(os.Getuid())}
}

// list asks by name: squeue fails on the number of a job that it has forgotten.
func list(ctx context.Context, name string) (queue, error) {
	out, err := command(ctx, "", "squeue", append(own(name), "--all", "--states=all", "--array", "--noheader", "--format=%T|%P|%r")...)
	return parseQueue(out), err
}

func parseQueue(out string) (q queue) {
	for line := range strings.Lines(out) {
		switch fields := strings.SplitN(strings.TrimSpace(line), "|", 3); {
		case len(fields) < 3, slices.Contains(ended, fields[0]): // the first may be a cluster's name
		case fields[0] != "PENDING":
			q.running++
		default:
			q.waiting, q.reason = q.waiting+1, cmp.Or(q.reason, fields[2])
			// Of several partitions, the reason speaks of one.
			if slices.Contains(hopeless, fields[2]) && !strings.Contains(fields[1], ",") {
				q.stuck = fields[2]
			}
		}
	}
	return q
}

func (q queue) empty() bool { return q.running+q.waiting == 0 }

func (q queue) String() string {
	text := phrase.Count(q.running, "job") + " running"
	if q.waiting > 0 {
		text += ", " + phrase.Int(q.waiting) + " waiting"
	}
	if q.reason != "" && q.reason != "None" {
		text += " (" + q.reason + ")"
	}
	return text
}

func cancel(ctx context.Context, name string, onlyWaiting bool) error {
	ctx, stop := context.WithTimeout(ctx, 30*time.Second)
	defer stop()
	args := own(name)
	if onlyWaiting {
		args = append(args, "--state=PENDING")
	}
	_, err := command(ctx, "", "scancel", args...)
	return err
}
