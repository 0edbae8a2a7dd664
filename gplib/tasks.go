package gplib

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/slurm"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// taskSettings say where a call's independent tasks run.
type taskSettings struct {
	onSlurm bool
	slurm   slurm.Cluster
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
	return newOption("On", append([]string{where}, sbatch...), func(s *settings) error {
		places := []string{"local", "slurm"}
		k, err := lookup.Choose("back end", where, places)
		if err != nil {
			return err
		}
		s.tasks.onSlurm = places[k] == "slurm"
		s.tasks.slurm.Options = sbatch
		return slurm.CheckOptions(sbatch)
	})
}

// Jobs sets how many Slurm jobs share the tasks. By default each gets about half a
// minute of work or more, and there are from 4 to 500. They never outnumber the
// tasks or the cluster's MaxArraySize.
func Jobs(n int) Option {
	return within("Jobs", n, 1, math.MaxInt, "", func(s *settings) *int { return &s.tasks.slurm.Jobs })
}

// JobFolder names the folder for the tasks and results of Slurm jobs, which every
// node must see. The default is gpnb-jobs, in the working directory.
func JobFolder(path string) Option {
	return newOption("JobFolder", path, func(s *settings) error {
		if strings.TrimSpace(path) == "" {
			return errors.New("gp.JobFolder needs a path")
		}
		s.tasks.slurm.Folder = path
		return nil
	})
}

// cluster returns where the tasks of a model with those functions run; nil is this machine.
func (t taskSettings) cluster(functions model.Functions) (task.Cluster, error) {
	switch {
	case t.onSlurm:
		return t.slurm, functions.CheckPortable()
	case t.slurm.Jobs != 0 || t.slurm.Folder != "" || len(t.slurm.Options) > 0:
		return nil, errors.New(`gp.Jobs, gp.JobFolder and the options of sbatch are for a cluster; add gp.On("slurm")`)
	}
	return nil, nil
}

// Work does one share of the tasks that a call with [On] left in a folder. It is
// what Slurm runs, as "gpnb work".
func Work(ctx context.Context, folder string, share int) error { return slurm.Work(ctx, folder, share) }
