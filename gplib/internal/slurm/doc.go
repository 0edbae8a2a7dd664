// Package slurm runs a batch of tasks as Slurm job arrays.
//
// All state is in a shared folder and in Slurm's queue. The folder and the jobs
// are named by a digest of the tasks and of the program that does them, so a
// second run of one batch, later or at the same time, finds the results and the
// jobs of the first. Whenever the queue is empty, what is missing is submitted.
//
// The folder is private to the user. It holds a copy of gpnb, which the jobs run as "gpnb work",
// and a folder for each run. No name in it comes from the data. Tasks and logs are removed at the
// end, unless a task was given up. The options of sbatch may change between runs of one batch.
//
//   - When an array has ended, its unfinished tasks are submitted again. The task that was running
//     gets a job to itself, and is given up after three attempts, with the reason from the log.
//   - If three arrays in a row finish nothing, the rest is given up.
//   - Jobs that a partition's, a QOS's or an association's limits can never let start are cancelled.
//     Those that wait on a limit per user, or on a partition that is down, are waited for.
//   - If sbatch times out or the queue is full, it is tried again for ten minutes, and jobs that were
//     queued in spite of the error are taken up.
//   - If squeue fails for ten minutes, the run ends and leaves the jobs alone.
//
// With N tasks of t seconds, J jobs at once and a wait of W in the queue, a run takes about
// W + N s + N t/J, where s is what the submitting process spends on each task. So jobs beyond t/s
// at best halve the time.
package slurm
