package call

// This file names the jobs by which help sorts the targets.

// A Group is the targets and commands that serve one job.
type Group string

// The groups.
const (
	Running   Group = "Set up and run"
	Sourcing  Group = "Get games and engines"
	Studying  Group = "Study king safety"
	Deriving  Group = "Make datasets of games"
	Reworking Group = "Rework datasets"
	Tuning    Group = "Tune and train"
	Judging   Group = "Judge a change"
	Viewing   Group = "See the results"
	Checking  Group = "Check what is built"
	Storing   Group = "Tend the store"
	Itself    Group = "About Kingmaker"
)

// Groups is in the order of help, which is that of the work.
var Groups = []Group{Running, Sourcing, Studying, Deriving, Reworking, Tuning, Judging, Viewing, Checking, Storing, Itself}
