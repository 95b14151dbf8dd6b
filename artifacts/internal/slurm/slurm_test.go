package slurm

import (
	"errors"
	"strings"
	"testing"
)

func TestClustersAreFoundAsSbatchFindsThem(t *testing.T) {
	t.Setenv("SBATCH_CLUSTERS", "usual")
	for args, want := range map[string]string{
		"--clusters=a,b": "a b", "--clusters a": "a", "--cluster=a": "a", "-M a": "a", "-Ma": "a", "-Ma --mem=1G -M b": "b",
		"--cluster-constraint=fast": "usual",
	} {
		if got := strings.Join(Settings{Args: strings.Fields(args)}.Clusters(), " "); got != want {
			t.Errorf("%s gives %q, want %q", args, got, want)
		}
	}
}

func TestOnlyALimitOnJobsIsWorthWaitingFor(t *testing.T) {
	const policy = "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
	for text, want := range map[string]bool{
		policy: true, "sbatch: error: QOSMaxSubmitJobPerUserLimit\n" + policy: true, "sbatch: error: AssocGrpSubmitJobsLimit\n" + policy: true,
		"sbatch: error: QOSMaxWallDurationPerJobLimit\n" + policy: false, "sbatch: error: Invalid partition name specified": false,
	} {
		if IsFull(errors.New(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
