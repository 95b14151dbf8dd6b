// The commits that lead from one revision to another.

package sourcetree

import (
	"context"
	"fmt"
	"slices"
)

// Between returns the commits from one revision to a later one, both included. It follows
// first parents, so a merge stands for its branch. A range of more than most is refused.
func (t Tree) Between(ctx context.Context, from, to string, most int) ([]Commit, error) {
	var ends [2]Commit
	for i, revision := range []string{from, to} {
		found, err := t.log(ctx, "--no-patch", "-1", "--end-of-options", revision+"^{commit}", "--")
		if err != nil || len(found) == 0 {
			return nil, fmt.Errorf("git has no revision %q", revision)
		}
		ends[i] = found[0]
	}
	if _, err := t.git(ctx, nil, "merge-base", "--is-ancestor", ends[0].ID, ends[1].ID); err != nil {
		return nil, fmt.Errorf("%s does not lead to %s; name the older revision first, and take both from one branch", from, to)
	}
	commits, err := t.log(ctx, "--no-patch", "--first-parent", fmt.Sprint("-", most), ends[0].ID+".."+ends[1].ID, "--")
	if err != nil {
		return nil, err
	}
	if len(commits) >= most {
		return nil, fmt.Errorf("there are more than %d commits from %s to %s; take a shorter stretch", most, from, to)
	}
	commits = append(commits, ends[0])
	slices.Reverse(commits)
	return commits, nil
}
