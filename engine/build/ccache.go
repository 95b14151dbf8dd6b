// Reusing objects through ccache.
//
// Each build still starts from a fresh copy, and the cache is Kingmaker's own, with one for each flag hash. ccache checks a source
// and its headers. It overlooks the names that were tried in vain, the compiler's own parts and whatever else they read, and
// a hit hides all of those from the watcher too. So ccache is given a list of the tree to hash, and a ledger keeps what was seen.

package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/observe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

// An objectCache is ccache's folder within that of a build.
type objectCache struct {
	dir      string
	digestOf func(context.Context, string) (digest.Digest, error)
	// ledger lists what the builds that filled it depended on.
	ledger ledger
	// untrusted means that one of those files did not hold still.
	untrusted bool
}

type ledger struct {
	Outside []ledgerEntry `json:"outside"`
	// Sought are the names in the tree that they asked for and did not have as inputs.
	Sought []string `json:"sought"`
}

type ledgerEntry struct {
	Path   string        `json:"path"`
	By     runner.By     `json:"by"`
	Sum    digest.Digest `json:"digest"`
	Exists bool          `json:"exists"`
}

// objectsVersion is that of the folder's layout and of its ledger.
const objectsVersion = 1

var (
	cSource = regexp.MustCompile(`\.(c|cc|cpp|cxx)$`)
	// preprocessed matches the files that reach a compiler through its preprocessor.
	preprocessed = regexp.MustCompile(`\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl)$`)
	// hiddenRead matches the ways to have the compiler or assembler read a file that ccache overlooks. It knows the usual forms of .incbin.
	hiddenRead = regexp.MustCompile(`#[ \t]*embed[ \t\\]*["<A-Z_]|__has_embed|\.inc(bin(\\|\t|  )|lude(\s|\\t)*\\?")`)
)

// findCcache returns "" unless the build can gain by it and the user has left ccache's settings to Kingmaker.
func (p Params) findCcache(sources []recipe.File) string {
	program, err := exec.LookPath("ccache")
	if err != nil || runtime.GOOS == "windows" || p.Digest == nil || len(p.Build) == 0 ||
		!slices.ContainsFunc(sources, func(file recipe.File) bool { return cSource.MatchString(file.Name()) }) {
		return ""
	}
	for _, setting := range p.settings() {
		if strings.HasPrefix(setting, "CCACHE_") || strings.HasPrefix(setting, "PATH=") {
			return ""
		}
	}
	for name := range toolchain.Variables() {
		if strings.HasPrefix(name, "CCACHE_") && !slices.Contains([]string{"CCACHE_DIR", "CCACHE_TEMPDIR", "CCACHE_MAXSIZE"}, name) {
			return ""
		}
	}
	if slices.ContainsFunc(sources, hidesRead) {
		return ""
	}
	return program
}

// hidesRead also looks into scripts and makefiles, which may write the line into a source.
func hidesRead(file recipe.File) bool {
	if !preprocessed.MatchString(file.Name()) && !strings.EqualFold(path.Ext(file.Name()), ".s") && !runner.HasScriptName(file.Name()) {
		return false
	}
	text, err := recipe.ReadAll(file)
	return err != nil || hiddenRead.Match(text)
}

// objectsKey is the same for builds that may share objects.
func (p Params) objectsKey() string {
	return digest.OfString(fmt.Sprintf("%d %q %q %q %q %q %q %q",
		objectsVersion, p.Outside, p.Build, p.Flags, p.Env, p.Control.Passed, p.Tools, p.CPU)).String()[:16]
}

// openObjects empties the cache of a folder unless all in its ledger still holds.
func (p Params) openObjects(ctx context.Context, f folder, program string) (*objectCache, error) {
	c := &objectCache{dir: filepath.Join(f.dir, objectsName), digestOf: p.Digest}
	if p.Clean || json.Unmarshal(f.ledger, &c.ledger) != nil ||
		slices.ContainsFunc(c.ledger.Outside, func(e ledgerEntry) bool { return c.entry(ctx, e.Path, e.By) != e }) {
		c.ledger = ledger{}
		if fspath.RemoveAll(c.dir) != nil {
			return nil, fmt.Errorf("%s cannot be emptied; remove it", c.dir)
		}
	}
	if err := errors.Join(fspath.RemoveAll(c.links()), os.MkdirAll(c.links(), 0o700)); err != nil {
		return nil, err
	}
	for _, name := range toolchain.PlainCompilers(slices.Collect(maps.Keys(p.Tools))) {
		if err := os.Symlink(program, filepath.Join(c.links(), name)); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// links is a folder in which each compiler's name leads to ccache.
func (c *objectCache) links() string { return filepath.Join(c.dir, "bin") }

// listing is a file with the name of each input, and the digest of each that ccache would not hash.
func (c *objectCache) listing() string { return filepath.Join(c.dir, "listing") }

func (c *objectCache) entry(ctx context.Context, name string, by runner.By) ledgerEntry {
	file := name
	if by == runner.OnPath {
		file, _ = exec.LookPath(name)
	}
	sum, _ := c.digestOf(ctx, file) // Only a file has one.
	return ledgerEntry{name, by, sum, fspath.Exists(file)}
}

// objectSettings returns the variables that send a build's compilers through the cache, if there is one.
func (a *attempt) objectSettings(ctx context.Context) ([]string, error) {
	c := a.objects
	if c == nil {
		return nil, nil
	}
	var listing []byte
	for _, file := range a.sources {
		listing = fmt.Appendln(listing, file.Name())
		if !preprocessed.MatchString(file.Name()) {
			listing = fmt.Appendln(listing, file.Digest())
		}
	}
	for _, file := range a.job.Inputs("files") {
		listing = fmt.Appendln(listing, file.Name(), file.Digest())
	}
	for _, name := range a.added {
		sum, _ := digest.OfFile(ctx, a.path(name)) // A folder has none.
		listing = fmt.Appendln(listing, name, sum)
	}
	return []string{
		"PATH=" + c.links() + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"CCACHE_DIR=" + c.dir, "CCACHE_TEMPDIR=" + filepath.Join(c.dir, "tmp"), "CCACHE_CONFIGPATH=" + filepath.Join(c.dir, "no-settings"),
		"CCACHE_EXTRAFILES=" + c.listing(), "CCACHE_MAXSIZE=100M", "CCACHE_NOINODECACHE=1",
		// ccache distrusts files as new as the copy, in case they are still being written.
		"CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime",
	}, os.WriteFile(c.listing(), listing, 0o600)
}

// account adds a run's files to the ledger, and to the run those of the earlier ones, whose objects it may have taken.
func (a *attempt) account(ctx context.Context) {
	c, seen, tree := a.objects, &a.seen, fspath.Real(a.tree)
	for _, name := range c.ledger.Sought {
		seen.Inside = append(seen.Inside, observe.Access{Real: filepath.Join(tree, name), Kind: observe.Absent})
	}
	c.ledger.Sought = slices.Compact(slices.Sorted(slices.Values(append(c.ledger.Sought, a.sought()...))))
	known := map[runner.File]bool{}
	var earlier []runner.File
	for _, e := range c.ledger.Outside {
		file := runner.File{Path: e.Path, By: e.By}
		known[file] = true
		file.Changed = c.entry(ctx, e.Path, e.By) != e
		earlier = append(earlier, file)
	}
	seen.Add(earlier...)
	for _, file := range seen.Files {
		c.untrusted = c.untrusted || file.Changed || file.Rewritten
		if !known[file] && (file.By == runner.Content || file.By == runner.Absence || file.By == runner.OnPath) {
			c.ledger.Outside = append(c.ledger.Outside, c.entry(ctx, file.Path, file.By))
		}
	}
}

// encodedLedger returns the ledger to keep with the folder, or nil if its objects are not to be trusted.
func (c *objectCache) encodedLedger(ctx context.Context) []byte {
	if c == nil || c.untrusted || ctx.Err() != nil {
		return nil
	}
	text, _ := json.Marshal(c.ledger) // It holds only text.
	return text
}
