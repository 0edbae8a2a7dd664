package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

func findCommands() error {
	for _, name := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(name); err != nil {
			return fmt.Errorf("Slurm's %s is not on the PATH; run this on a login node of the cluster", name) //nolint:staticcheck // a name
		}
	}
	return nil
}

// withheld matches the environment that Slurm's commands do not get. A user's defaults must not filter
// the queue, ask a question, or wait. And the jobs would take this process's memory limit for their own.
var withheld = regexp.MustCompile(`^(SQUEUE_|SCANCEL_|SINFO_|SBATCH_WAIT=|SLURM_MEM_PER_|MEM_LIMIT=)`)

// A commandError is the failure of one of Slurm's commands.
type commandError struct {
	name, said string
	unanswered bool // it was killed for taking too long
}

func (e *commandError) Error() string {
	if e.unanswered {
		return fmt.Sprintf("%s did not finish: %.500s", e.name, e.said)
	}
	return fmt.Sprintf("%s failed: %.500s", e.name, e.said)
}

// Slurm's commands exit with 1 whatever the cause, so only their words tell it. These are from slurm_errno.c.
var (
	busy        = regexp.MustCompile(`(?i)timed out|temporarily|try again|queue full|zero bytes were transmitted`)
	unreachable = regexp.MustCompile(`(?i)unable to contact|standby mode|connection (failure|refused|reset)`)
)

// passing reports whether a command may work later. A controller that has never answered may not exist.
func passing(err error, everAnswered bool) bool {
	failure, ok := errors.AsType[*commandError](err)
	return ok && (failure.unanswered || busy.MatchString(failure.said) || everAnswered && unreachable.MatchString(failure.said))
}

// command runs one of Slurm's, with no shell between.
func command(ctx context.Context, input, name string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &stdout, &stderr, time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), withheld.MatchString)
	if clusters := os.Getenv("SBATCH_CLUSTERS"); clusters != "" { // all the commands must speak of one cluster
		cmd.Env = append(cmd.Env, "SLURM_CLUSTERS="+clusters)
	}
	err := cmd.Run()
	if err == nil {
		return stdout.String(), nil
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return "", ctx.Err()
	}
	said := strings.ReplaceAll(strings.TrimSpace(stderr.String()), name+": error: ", "")
	said = strings.ReplaceAll(cmp.Or(said, err.Error()), "\n", "; ")
	return "", &commandError{name: name, said: said, unanswered: ctx.Err() != nil}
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

// tooMany matches a limit such as QOSMaxSubmitJobPerUserLimit, and a queue with no room for the array.
var tooMany = regexp.MustCompile(`Submit|unable to accept job|queue full`)

// submit starts an array of jobs in dir, and returns its number.
func submit(ctx context.Context, options []string, name, dir, script string, jobs int) (id string, err error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	// An sbatch that is killed may yet queue the jobs, after they were cancelled. So it gets time to finish.
	lasting, kill := context.WithTimeout(context.WithoutCancel(ctx), limits.sbatch)
	defer kill()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(limits.grace, kill) })
	defer stop()
	// The user's come last, where one that lacks its value cannot take one of these for it.
	out, err := command(lasting, script, "sbatch", append([]string{
		"--parsable", "--no-requeue", "--job-name=" + name, "--array=0-" + strconv.Itoa(jobs-1),
		"--chdir=" + dir, "--output=" + logPattern, "--error=" + logPattern,
	}, options...)...)
	if err != nil && jobs > 1 && tooMany.MatchString(err.Error()) {
		err = fmt.Errorf("%w; ask for fewer than %d jobs with gp.Jobs or --jobs", err, jobs)
	}
	id, _, _ = strings.Cut(strings.TrimSpace(out), ";") // the cluster's name may follow
	return id, err
}

func own(name string) []string {
	return []string{"--name=" + name, "--user=" + strconv.Itoa(os.Getuid())}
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
