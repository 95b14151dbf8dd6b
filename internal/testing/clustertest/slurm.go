package clustertest

// This file starts a Slurm cluster of two nodes on this machine.

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

// MaxArraySize is small, so that a few shards need several arrays.
const MaxArraySize = 4

// A Slurm is a running cluster. Its nodes n1 and n2 have two CPUs each.
type Slurm struct {
	// Conf is the value of SLURM_CONF that leads to it.
	Conf string
}

const slurmConf = `ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={port0}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={dir}/munge.sock
StateSaveLocation={dir}/state
SlurmdSpoolDir={dir}/spool-%n
SlurmctldPidFile={dir}/ctld.pid
SlurmdPidFile={dir}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
MaxArraySize={array}
MessageTimeout=60
ReturnToService=2
KillWait=2
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port={port1} CPUs=2
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port={port2} CPUs=2
PartitionName=main Nodes=n1,n2 Default=YES State=UP LLN=YES
PartitionName=closed Nodes=n1,n2 State=DOWN
`

// StartSlurm starts a cluster. Jobs in its partition "closed" are accepted and never run.
func StartSlurm(t testing.TB) Slurm {
	t.Helper()
	if testing.Short() {
		t.Skip("Slurm takes seconds to schedule")
	}
	for _, program := range []string{"munged", "mungekey", "slurmctld", "slurmd", "sbatch"} {
		testkit.Program(t, program)
	}
	dir := slurmFolder(t)
	s := Slurm{Conf: filepath.Join(dir, "slurm.conf")}
	in := func(name string) string { return filepath.Join(dir, name) }
	check(t, exec.Command(testkit.Program(t, "mungekey"), "--create", "--keyfile", in("munge.key")).Run())
	munged := startDaemon(t, nil, "munged", "--foreground", "--key-file", in("munge.key"), "--socket", in("munge.sock"),
		"--pid-file", in("munge.pid"), "--seed-file", in("munge.seed"))
	await(t, func() bool { _, err := os.Stat(in("munge.sock")); return err == nil }, munged)

	env := []string{"SLURM_CONF=" + s.Conf}
	controller := startDaemon(t, env, "slurmctld", "-D", "-c")
	await(t, func() bool { return s.Run("scontrol", "show", "partition") != "" }, controller)
	n1, n2 := startDaemon(t, env, "slurmd", "-D", "-N", "n1"), startDaemon(t, env, "slurmd", "-D", "-N", "n2")
	await(t, func() bool { return s.Run("sinfo", "-h", "-p", "main", "-o", "%D %T") == "2 idle" }, controller, n1, n2)
	// A job's processes are not the daemons' children, so they have to go first.
	t.Cleanup(func() {
		s.Run("scancel", "--me")
		Eventually(func() bool { return s.Run("squeue", "-h") == "" })
	})
	return s
}

// slurmFolder writes the configuration. Its path is short, since sockets lie in it.
func slurmFolder(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "slurm")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o755))
	for _, name := range []string{"state", "spool-n1", "spool-n2"} {
		check(t, os.Mkdir(filepath.Join(dir, name), 0o755))
	}
	host, err := os.Hostname()
	check(t, err)
	host, _, _ = strings.Cut(host, ".")
	me, err := user.Current()
	check(t, err)
	values := []string{"{dir}", dir, "{host}", host, "{user}", me.Username, "{array}", fmt.Sprint(MaxArraySize)}
	for i, port := range FreePorts(t, 3) {
		values = append(values, fmt.Sprintf("{port%d}", i), fmt.Sprint(port))
	}
	check(t, os.WriteFile(filepath.Join(dir, "slurm.conf"), []byte(strings.NewReplacer(values...).Replace(slurmConf)), 0o644))
	// Nothing here uses control groups, and Slurm's plugin for their second version needs systemd.
	check(t, os.WriteFile(filepath.Join(dir, "cgroup.conf"), []byte("CgroupPlugin=cgroup/v1\n"), 0o644))
	return dir
}

// Run returns what one of Slurm's commands prints on standard output.
func (s Slurm) Run(name string, args ...string) string {
	cmd := exec.Command(name, args...)
	cmd.Env = []string{"SLURM_CONF=" + s.Conf}
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}
