package main

import (
	"strings"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
)

// clusterFlags say where a command's independent tasks run.
type clusterFlags struct {
	flags      *pflag.FlagSet
	on, folder string
	jobs       int
	sbatch     []string
}

// sbatchFlags go to sbatch under their own names.
var sbatchFlags = []struct{ name, usage string }{
	{"partition", "the Slurm partition's `NAME`"},
	{"time", "the `LIMIT` on each Slurm job: minutes, or H:MM:SS"},
	{"mem", "the memory of each Slurm job, a `SIZE` such as 2G"},
}

func newClusterFlags(flags *pflag.FlagSet) *clusterFlags {
	c := &clusterFlags{flags: flags}
	flags.StringVar(&c.on, "on", "local", "`WHERE` independent tasks run: local, on every core, or slurm")
	for _, f := range sbatchFlags {
		flags.String(f.name, "", f.usage)
	}
	flags.StringArrayVar(&c.sbatch, "sbatch", nil, "a further `OPTION` for sbatch, as in --sbatch=--account=lab; may be repeated")
	flags.IntVar(&c.jobs, "jobs", 0, "the number `N` of Slurm jobs that share the tasks (default: by their cost)")
	flags.StringVar(&c.folder, "job-folder", "", "the `FOLDER` for tasks and results, which every node sees (default: gpnb-jobs)")
	return c
}

// options returns those that the flags give: none, for this machine.
func (c *clusterFlags) options() ([]gp.Option, error) {
	if strings.EqualFold(strings.TrimSpace(c.on), "local") {
		for _, name := range []string{"partition", "time", "mem", "sbatch", "jobs", "job-folder"} {
			if c.flags.Changed(name) {
				return nil, usagef("--%s needs --on slurm", name)
			}
		}
		return nil, nil
	}
	var sbatch []string
	for _, f := range sbatchFlags {
		if c.flags.Changed(f.name) {
			sbatch = append(sbatch, "--"+f.name+"="+c.flags.Lookup(f.name).Value.String())
		}
	}
	opts := []gp.Option{gp.On(c.on, append(sbatch, c.sbatch...)...)}
	if c.flags.Changed("jobs") {
		opts = append(opts, gp.Jobs(c.jobs))
	}
	if c.folder != "" {
		opts = append(opts, gp.JobFolder(c.folder))
	}
	return opts, checkOptions(opts)
}
