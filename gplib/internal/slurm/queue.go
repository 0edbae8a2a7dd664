package slurm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// A queue is the jobs of one name that have not ended.
type queue struct {
	running, waiting int
	arrayID          string

	// Of the first that waits. All ask for the same.
	reason     string
	partitions string
	nodes      int
}

var ended = []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}

// list asks by name: squeue fails on the number of a job that it has forgotten.
func list(ctx context.Context, name string) (queue, error) {
	args := append(own(name), "--all", "--states=all", "--array", "--noheader", "--format=%T|%F|%P|%D|%r")
	out, err := command(ctx, "", "squeue", args...)
	return parseQueue(out), err
}

func parseQueue(out string) (q queue) {
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 5)
		if len(fields) < 5 || slices.Contains(ended, fields[0]) { // the first line may be a cluster's name
			continue
		}
		q.arrayID = fields[1]
		if fields[0] != "PENDING" {
			q.running++
			continue
		}
		q.waiting++
		if q.reason == "" && fields[4] != "None" {
			q.reason = fields[4]
			q.partitions = fields[2]
			q.nodes, _ = strconv.Atoi(fields[3])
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
	if q.reason != "" {
		text += " (" + q.reason + ")"
	}
	return text
}

// The reasons that waiting will not mend, from https://slurm.schedmd.com/job_reason_codes.html.
// A limit per user, per account or on a group is not among them, since it frees as other jobs end.
var (
	neverAnywhere = regexp.MustCompile(`^(DependencyNeverSatisfied|InvalidAccount|InvalidQOS|ReservationDeleted)$`)
	// squeue gives a sentence in place of AccountNotAllowed and QOSNotAllowed, where it has one.
	neverHere = regexp.MustCompile(`^(PartitionTimeLimit|BadConstraints|MaxMemPerLimit|AccountNotAllowed|QOSNotAllowed)$` +
		`|^(QOS|Assoc)Max\w+Per(Job|Node)(Limit)?$|^QOSMin|use this partition`)
)

// hopeless reports whether the reason alone shows that the jobs can never start.
func (q queue) hopeless() bool {
	return neverAnywhere.MatchString(q.reason) || q.inOnePartition() && neverHere.MatchString(q.reason)
}

// Of several partitions, the reason speaks of one.
func (q queue) inOnePartition() bool { return !strings.Contains(q.partitions, ",") }

// misfit reports whether the jobs ask for what their partition does not have. The reason
// alone cannot tell, since Slurm gives the same for a partition or nodes that are down.
func (q queue) misfit(ctx context.Context) bool {
	if q.reason != "PartitionConfig" && q.reason != "PartitionNodeLimit" || !q.inOnePartition() {
		return false
	}
	out, _ := command(ctx, "", "sinfo", "--noheader", "--partition="+q.partitions, "--format=%a|%D|%s")
	return q.misfitIn(out)
}

// partitionLine is a partition that is up, its nodes, and the least and most for one job.
var partitionLine = regexp.MustCompile(`(?m)^up\|(\d+)\|(\d+)(?:-(\w+))?$`)

func (q queue) misfitIn(sinfo string) bool {
	fields := partitionLine.FindStringSubmatch(sinfo)
	if fields == nil {
		return false
	}
	most, _ := strconv.Atoi(fields[1])
	least, _ := strconv.Atoi(fields[2])
	if limit, err := strconv.Atoi(cmp.Or(fields[3], fields[2])); err == nil { // or it is "infinite"
		most = min(most, limit)
	}
	return q.reason == "PartitionConfig" || q.nodes < least || q.nodes > most
}

func (q queue) neverStarts() error {
	return fmt.Errorf("the jobs would wait for ever, for the reason that Slurm calls %s; "+
		"check the partition, the time, the memory and the other options for sbatch", q.reason)
}
