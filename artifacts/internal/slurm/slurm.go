// Package slurm submits, lists and cancels job arrays through Slurm's own commands.
//
// It needs only sbatch, squeue, scancel and scontrol. sacct fails on a cluster
// without accounting, and `sbatch --wait` reports success for a job that was
// cancelled before it ran, so nothing here says how a task ended.
package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/shell"
)

// Settings say what each task asks for, and how shards are dealt to tasks.
type Settings struct {
	Partition     string   `key:"partition" help:"The Slurm partition; by default the cluster's."`
	Time          string   `key:"time" help:"The time limit of a task, as sbatch takes it, such as \"30:00\"."`
	Memory        string   `key:"memory" help:"The memory of a task, as sbatch takes it, such as \"4G\"."`
	CPUs          int      `key:"cpus" default:"1" min:"1" max:"4096" help:"The CPUs of a task, and so how many shards it runs at once."`
	Args          []string `key:"args" help:"Further arguments for sbatch, such as [\"--account=chess\"]."`
	MaxTasks      int      `key:"max_tasks" default:"500" min:"1" max:"100000" help:"The most tasks that one stage keeps in the queue."`
	TaskSeconds   float64  `key:"task_seconds" default:"120" min:"0.001" max:"1000000" help:"About how much work a task is given, when its shards are shorter than that."`
	ShardsPerTask int      `key:"shards_per_task" min:"0" max:"10000" help:"A fixed number of shards for each task; 0 leaves it to task_seconds."`
	Retries       int      `key:"retries" default:"3" min:"0" help:"How often to submit again a task that ended without finishing a shard."`
	Program       string   `key:"program" help:"The path of the kingmaker binary on the nodes; by default they run a copy of this one."`
}

// An Array is a job whose tasks all run one command.
type Array struct {
	Name  string
	Tasks int
	// Dir is where the tasks run and leave their logs.
	Dir string
	// Command gets the task's index, from 0, as one more argument.
	Command []string
	// Env holds variables that the tasks get whatever the user's arguments say of exporting.
	Env map[string]string
}

// LogName returns the file, in its array's folder, that takes what a task and Slurm say of it.
func LogName(index int) string { return strconv.Itoa(index) + ".log" }

// Submit queues an array. If ctx ends meanwhile, the array may be queued although Submit fails.
func Submit(ctx context.Context, s Settings, a Array) error {
	args := []string{"--nodes=1", "--ntasks=1", "--cpus-per-task=" + strconv.Itoa(s.CPUs)}
	for _, option := range [][2]string{{"--partition=", s.Partition}, {"--time=", s.Time}, {"--mem=", s.Memory}} {
		if option[1] != "" {
			args = append(args, option[0]+option[1])
		}
	}
	log := strings.ReplaceAll(a.Dir, "%", "%%") + "/%a.log"
	// The last of two like options counts, and these are how the tasks are found again.
	args = append(slices.Concat(args, s.Args, exporting(s.Args, a.Env)), "--job-name="+a.Name, fmt.Sprintf("--array=0-%d", a.Tasks-1),
		"--chdir="+a.Dir, "--output="+log, "--error="+log, "--open-mode=append")
	script := "#!/bin/sh\nexec " + shell.Join(a.Command...)
	// An sbatch that is killed with its request under way leaves a job that may show up after the cancelling.
	patient, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(submitGrace, stop) })()
	_, err := run(patient, script+` "$SLURM_ARRAY_TASK_ID"`+"\n", a.Env, "sbatch", args...)
	return err
}

// option returns the value that the last of sbatch's arguments with one of the names gives, or else value.
func option(args []string, value string, names ...string) string {
	for i, arg := range args {
		switch long, joined, hasValue := strings.Cut(arg, "="); {
		case slices.Contains(names, arg) && i+1 < len(args):
			value = args[i+1]
		case slices.Contains(names, long) && hasValue:
			value = joined
		case len(arg) > 2 && slices.Contains(names, arg[:2]): // As in -Mname.
			value = strings.TrimSpace(arg[2:])
		}
	}
	return value
}

// exporting returns the option that adds the names of env to what sbatch exports. It needs none where that is everything.
func exporting(args []string, env map[string]string) []string {
	list := option(args, os.Getenv("SBATCH_EXPORT"), "--export")
	if list == "" || len(env) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(env))
	if !strings.EqualFold(list, "NONE") && !strings.EqualFold(list, "NIL") {
		names = slices.Insert(names, 0, list)
	}
	return []string{"--export=" + strings.Join(names, ",")}
}

const submitGrace = 2 * time.Second

// A Task is one element of an array that is in the queue.
type Task struct {
	// Cluster is "" for the one that this machine belongs to.
	Cluster string
	// Job is the id of its array, and Name that array's name.
	Job, Name string
	Index     int
	// State and Reason are Slurm's words, such as PENDING and Resources.
	State, Reason string
}

// Pending reports whether the task has yet to start, or to start again.
func (t Task) Pending() bool { return t.State == "PENDING" }

// Ending reports whether the task has stopped, and its node is tidying up.
func (t Task) Ending() bool { return t.State == "COMPLETING" }

// Queue lists the user's array tasks that have not left the queue.
func Queue(ctx context.Context, clusters Clusters) (all []Task, _ error) {
	for _, cluster := range clusters.each() {
		tasks, err := queueOf(ctx, cluster)
		if err != nil {
			return nil, err
		}
		all = append(all, tasks...)
	}
	return all, nil
}

func queueOf(ctx context.Context, cluster string) ([]Task, error) {
	out, err := runOn(ctx, cluster, "squeue", "--noheader", "--all", "--array", "--user="+strconv.Itoa(os.Getuid()), "--format=%F|%K|%T|%r|%j")
	var tasks []Task
	for line := range strings.Lines(out) {
		if fields := strings.SplitN(strings.TrimSpace(line), "|", 5); len(fields) == 5 {
			if index, err := strconv.Atoi(fields[1]); err == nil {
				tasks = append(tasks, Task{Cluster: cluster, Job: fields[0], Index: index, State: fields[2], Reason: fields[3], Name: fields[4]})
			}
		}
	}
	return tasks, err
}

// Cancel asks Slurm to end the whole arrays that the tasks belong to. It does not wait.
func Cancel(ctx context.Context, tasks []Task) error {
	jobs := map[string][]string{} // Each cluster numbers its own.
	for _, task := range tasks {
		if !slices.Contains(jobs[task.Cluster], task.Job) {
			jobs[task.Cluster] = append(jobs[task.Cluster], task.Job)
		}
	}
	var errs []error
	for cluster, ids := range jobs {
		_, err := runOn(ctx, cluster, "scancel", append([]string{"--quiet"}, ids...)...)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

var (
	submitLimit = regexp.MustCompile(`(?i)(Max|Grp)Submit|queue full`)
	otherLimit  = regexp.MustCompile(`\b(QOS|Assoc)(Max|Grp|Min)\w+`)
)

// IsFull reports whether Submit may have failed only because too many jobs are queued.
// Slurm has one sentence for every limit of a policy, and not every version adds which it was.
func IsFull(err error) bool {
	text := err.Error()
	return submitLimit.MatchString(text) || strings.Contains(text, "job submit limit") && !otherLimit.MatchString(text)
}

// Limits are the sizes that a cluster allows.
type Limits struct {
	// Array is the most tasks in one array, and Jobs the most in the whole queue, all users' together.
	Array, Jobs int
}

// ReadLimits returns the limits that hold on all of the clusters.
func ReadLimits(ctx context.Context, clusters Clusters) (Limits, error) {
	if slices.Contains(clusters, "all") {
		return Limits{}, errors.New("jobs that may go to all clusters cannot be followed; list the clusters by name in executor.args")
	}
	least := Limits{math.MaxInt, math.MaxInt}
	for _, cluster := range clusters.each() {
		limits, err := limitsOf(ctx, cluster)
		if err != nil {
			return Limits{}, err
		}
		least = Limits{min(least.Array, limits.Array), min(least.Jobs, limits.Jobs)}
	}
	return least, nil
}

func limitsOf(ctx context.Context, cluster string) (Limits, error) {
	out, err := runOn(ctx, cluster, "scontrol", "show", "config")
	if err != nil {
		return Limits{}, err
	}
	number := func(name string, fallback int) int {
		if match := regexp.MustCompile(`\b` + name + ` *= *(\d+)`).FindStringSubmatch(out); match != nil {
			fallback, _ = strconv.Atoi(match[1])
		}
		return fallback
	}
	limits := Limits{Array: number("MaxArraySize", 1001), Jobs: number("MaxJobCount", 10000)}
	limits.Array = min(limits.Array, number("max_array_tasks", limits.Array))
	if limits.Array == 0 {
		return Limits{}, errors.New("this cluster has job arrays turned off (MaxArraySize=0); use --executor local within an allocation")
	}
	return limits, nil
}

// run returns what a command printed. Its error is in the command's own words.
func run(ctx context.Context, input string, env map[string]string, name string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), withheld)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	switch err := proc.Run(ctx, cmd); {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("Slurm's %s is not on PATH; run this on a login node of the cluster, or use --executor local", name) //nolint:staticcheck // A name.
	case err != nil:
		return "", fmt.Errorf("%s failed:\n%s", name, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return stdout.String(), nil
}

// withheld picks the variables that would hide tasks or make a command wait, and
// the cache's credentials: Slurm writes a job's environment to its own disks.
func withheld(variable string) bool {
	return slices.ContainsFunc([]string{"SQUEUE_", "SCANCEL_", "SBATCH_WAIT=", "AWS_"}, func(prefix string) bool {
		return strings.HasPrefix(variable, prefix)
	})
}
