package gplib

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/slurm"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// taskSettings say where a call's independent tasks run.
type taskSettings struct {
	where string // "" unless On was given
	slurm slurm.Cluster
	folds int
}

// withTaskOptions adds to a call's options those that set its taskSettings.
func withTaskOptions(accepted ...string) []string {
	return slices.Concat(accepted, []string{"On", "Jobs", "JobFolder"})
}

// On says where groups, folds, candidates and chains run: "local", the default,
// on the cores of this machine, or "slurm", as a job array. The rest are options
// for sbatch, each with its value:
//
//	gp.On("slurm", "--partition=short", "--time=30", "--mem=2G")
//
// The results are the same. A call that is repeated resumes from what finished.
// A [Term] or [MeanFunc] cannot go to a cluster.
func On(where string, sbatch ...string) Option {
	sbatch = slices.Clone(sbatch)
	return Option{"On", func(s *settings) error {
		if err := choose(&s.tasks.where, "back end", where, "local", "slurm"); err != nil {
			return err
		}
		s.tasks.slurm.Options = sbatch
		return slurm.CheckOptions(sbatch)
	}}
}

// Jobs sets how many Slurm jobs share the tasks. By default each gets about half a
// minute of work or more, and there are from 4 to 500. They never outnumber the
// tasks or the cluster's MaxArraySize.
func Jobs(n int) Option {
	return Option{"Jobs", func(s *settings) error {
		if s.tasks.slurm.Jobs = n; n < 1 {
			return fmt.Errorf("gp.Jobs(%d): give at least 1", n)
		}
		return nil
	}}
}

// JobFolder names the folder for the tasks and results of Slurm jobs, which every
// node must see. The default is gpnb-jobs, in the working directory.
func JobFolder(path string) Option {
	return Option{"JobFolder", func(s *settings) error {
		if s.tasks.slurm.Folder = path; strings.TrimSpace(path) == "" {
			return errors.New("gp.JobFolder needs a path")
		}
		return nil
	}}
}

// cluster returns where the tasks of a call run; nil is this machine.
func (s settings) cluster() (task.Cluster, error) {
	switch t := s.tasks; {
	case t.where == "slurm":
		return t.slurm, s.checkPortable()
	case t.where == "" && (t.slurm.Jobs != 0 || t.slurm.Folder != ""):
		return nil, errors.New(`gp.Jobs and gp.JobFolder are for a cluster; add gp.On("slurm")`)
	}
	return nil, nil
}

// Work does one share of the tasks that a call with [On] left in a folder. It is
// what Slurm runs, as "gpnb work".
func Work(ctx context.Context, folder string, share int) error { return slurm.Work(ctx, folder, share) }
