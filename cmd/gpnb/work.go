package main

import (
	"context"
	"io"
	"os"
	"runtime"
	"strconv"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
)

func workCommand(flags *pflag.FlagSet) action {
	share := flags.Int("share", 0, "the share `N` to do (default: $SLURM_ARRAY_TASK_ID)")

	return func(ctx context.Context, args []string, _, _ io.Writer) (err error) {
		if err := wantArgs(args, "FOLDER"); err != nil {
			return err
		}
		if !flags.Changed("share") {
			*share, err = strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
			if err != nil {
				return usagef("missing --share; this command is for the jobs that --on slurm submits")
			}
		}
		// A cluster need not confine a job to its cores, and GOMAXPROCS is inherited from another machine.
		if cores, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE")); cores > 0 {
			runtime.GOMAXPROCS(min(cores, runtime.NumCPU()))
		}
		return gp.Work(ctx, args[0], *share)
	}
}
