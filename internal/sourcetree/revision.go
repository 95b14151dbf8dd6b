// Whether a word names a revision of a tree.

package sourcetree

import "context"

// Has reports whether git has the tree's folder at that revision.
func (t Tree) Has(ctx context.Context, revision string) bool {
	_, err := t.git(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+":./")
	return err == nil
}
