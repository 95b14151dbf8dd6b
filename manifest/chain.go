package manifest

// This file follows manifests back to the files that no stage made. It needs
// only the manifests, so it works on outputs that were copied elsewhere.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/rawfs"
)

// OutFolder is the folder of a workspace that holds its outputs.
const OutFolder = "out"

// A Chain is a set of manifests, each linked to those that made its inputs.
type Chain struct {
	// Root is the absolute path of the workspace.
	Root string
	// Stored, if set, finds the maker of an input that has no manifest on disk.
	Stored func(Input) *Manifest

	// Links lists the manifests, each after its makers.
	Links []*Link

	loaded  map[string]loadedLink // by the path of the manifest's file
	folders map[string]linksByStage
	known   map[linkID]*Link
	// nearby holds, by folder, the links that may list its files.
	nearby map[string][]*Link
}

// A Link is a manifest, and where its files lie now.
type Link struct {
	*Manifest
	// Makers has, for each input, the link whose output stands in its place now,
	// or nil. That output may have changed since: see Made.
	Makers []*Link

	place
	// files lists where copies of the manifest were read.
	files    []string
	followed bool
	// byPath and byContent hold the first of the Outputs with each, since a folder may have thousands.
	byPath    map[string]Output
	byContent map[Digest]Output
}

type linksByStage map[string][]*Link

type loadedLink struct {
	link *Link
	err  error
}

type linkID struct {
	stage, outputs string
	key            Digest
	place
}

// A place turns a manifest's paths into absolute ones. Paths below from lie
// below to, which differ from those in root if the outputs were moved.
type place struct{ root, from, to string }

// Abs returns where a path of the link's manifest lies now.
func (p place) Abs(name string) string {
	if rest, moved := strings.CutPrefix(name+"/", p.from+"/"); moved && p.from != "" {
		return filepath.Join(p.to, filepath.FromSlash(rest))
	}
	return fspath.Abs(p.root, name)
}

// placeOf compares where a manifest was found with where it says that it belongs.
func placeOf(root, file string, m *Manifest) place {
	actual, declared := strings.TrimSuffix(file, Suffix), ""
	for _, out := range m.Declared {
		if out.Path != "" && path.Base(out.Path) == filepath.Base(actual) {
			declared = out.Path
			break
		}
	}
	for _, out := range m.Declared {
		if declared == "" && out.Path != "" {
			declared = out.Path
			if out.Folder && strings.HasPrefix(filepath.Base(file), path.Base(declared)+".tool-") {
				actual = filepath.Join(filepath.Dir(file), path.Base(declared)) // It shares its folder with another tool.
			} else if out.Folder && !fspath.Taken(actual) {
				actual = filepath.Dir(file) // It stands inside its folder.
			}
		}
	}
	p := place{root: root}
	if declared == "" || p.Abs(declared) == actual {
		return p
	}
	for declared != "." && declared != "/" && path.Base(declared) == filepath.Base(actual) {
		declared, actual = path.Dir(declared), filepath.Dir(actual)
	}
	if declared == "." {
		return place{root: actual}
	}
	return place{root, declared, actual}
}

// Made returns the link's output that has an input's content.
func (l *Link) Made(in Input) (Output, bool) {
	l.indexOutputs()
	out, made := l.byContent[in.Content()]
	return out, made
}

// OutputAt returns the link's output that lies at an absolute path.
func (l *Link) OutputAt(file string) (Output, bool) {
	l.indexOutputs()
	out, listed := l.byPath[file]
	return out, listed
}

func (l *Link) indexOutputs() {
	if l.byPath != nil {
		return
	}
	l.byPath, l.byContent = map[string]Output{}, map[Digest]Output{}
	for _, out := range slices.Backward(l.Outputs) {
		l.byContent[out.Content()] = out
		if out.Path != "" {
			l.byPath[l.Abs(out.Path)] = out
		}
	}
}

// Follow adds to the chain the manifest of an output, given the absolute path
// of either, and all the manifests behind it.
func (c *Chain) Follow(file string) (*Link, error) {
	if !strings.HasSuffix(file, Suffix) {
		if link := c.lister(file); link != nil {
			return c.follow(link), nil
		}
		if !fspath.Taken(file + Suffix) {
			return nil, fmt.Errorf("%s has %w", c.label(file), ErrNoManifest)
		}
		file += Suffix
	}
	link, err := c.load(file)
	if err != nil {
		return nil, err
	}
	return c.follow(link), nil
}

// ErrNoManifest means that no manifest lists a file.
var ErrNoManifest = errors.New("no manifest, so Kingmaker did not make it")

// label names a file from the workspace, if it lies inside.
func (c *Chain) label(file string) string { return fspath.Label(c.Root, file) }

func (c *Chain) load(file string) (*Link, error) {
	if c.loaded == nil {
		c.loaded, c.folders, c.known = map[string]loadedLink{}, map[string]linksByStage{}, map[linkID]*Link{}
		c.nearby = map[string][]*Link{}
	}
	entry, seen := c.loaded[file]
	if !seen {
		var m *Manifest
		m, entry.err = Read(file)
		if entry.err == nil {
			entry.link = c.intern(m, placeOf(c.Root, file, m))
			entry.link.files = append(entry.link.files, file)
		}
		c.loaded[file] = entry
	}
	return entry.link, entry.err
}

// intern gives one link for the copies of a manifest that stand beside each of a stage's outputs.
func (c *Chain) intern(m *Manifest, p place) *Link {
	id := linkID{m.Stage, fmt.Sprint(m.Outputs, m.Key), m.ComputeKey(), p}
	if c.known[id] == nil {
		c.known[id] = &Link{Manifest: m, place: p}
	}
	return c.known[id]
}

// lister returns the link that lists a file: its manifest stands beside the
// file, beside a folder that holds it, or in such a folder.
func (c *Chain) lister(file string) *Link {
	lists := func(link *Link) bool {
		_, listed := link.OutputAt(file)
		return listed
	}
	if link, err := c.load(file + Suffix); err == nil && lists(link) {
		return link // That spares listing a folder that may hold thousands of outputs.
	}
	links := c.linksNear(filepath.Dir(file))
	if i := slices.IndexFunc(links, lists); i >= 0 {
		return links[i]
	}
	return nil
}

// linksNear returns the links of the manifests in a folder, and beside it or a folder above it.
func (c *Chain) linksNear(folder string) []*Link {
	if links, seen := c.nearby[folder]; seen {
		return links
	}
	var candidates []string
	for dir := folder; dir != filepath.Dir(dir) && dir != c.Root; dir = filepath.Dir(dir) {
		candidates = append(candidates, dir+Suffix)
	}
	entries, _ := os.ReadDir(folder) // What cannot be listed holds no manifest for us.
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), Suffix) {
			candidates = append(candidates, filepath.Join(folder, entry.Name()))
		}
	}
	outer := filepath.Dir(folder)
	entries, _ = os.ReadDir(outer)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(folder)+".tool-") {
			candidates = append(candidates, filepath.Join(outer, entry.Name()))
		}
	}
	var links []*Link
	for _, candidate := range candidates {
		if link, err := c.load(candidate); err == nil {
			links = append(links, link)
		}
	}
	c.nearby[folder] = links
	return links
}

// within returns the links of the readable manifests below a folder.
func (c *Chain) within(dir string) linksByStage {
	if links, seen := c.folders[dir]; seen {
		return links
	}
	links := linksByStage{}
	files, _ := filesBelow(dir)
	for _, file := range files {
		if !strings.HasSuffix(file, Suffix) {
			continue
		}
		if link, err := c.load(file); err == nil {
			links[link.Stage] = append(links[link.Stage], link)
		}
	}
	c.folders[dir] = links
	return links
}

// filesBelow lists a folder's files at any depth. The folder itself may be a symbolic link.
func filesBelow(dir string) (files []string, err error) {
	err = fs.WalkDir(rawfs.Dir(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, filepath.Join(dir, filepath.FromSlash(name)))
		}
		return err
	})
	return files, err
}

func (c *Chain) follow(l *Link) *Link {
	if l.followed {
		return l
	}
	l.followed, l.Makers = true, make([]*Link, len(l.Inputs))
	for i, in := range l.Inputs {
		if maker := c.inPlace(l, in); maker != nil && maker != l {
			l.Makers[i] = c.follow(maker)
		}
	}
	c.Links = append(c.Links, l)
	return l
}

// inPlace returns the link whose output stands where the input did.
func (c *Chain) inPlace(l *Link, in Input) *Link {
	switch {
	case in.Embedded:
		return nil
	case in.Stage == "":
		// A user's own file may itself be an output, of another call or another workspace.
		if link, err := c.load(l.Abs(in.Path) + Suffix); err == nil {
			if _, made := link.Made(in); made {
				return link
			}
		}
		return nil
	case in.Path != "":
		return c.lister(l.Abs(in.Path))
	}
	var found *Link
	for _, link := range c.within(l.Abs(OutFolder))[in.Stage] {
		if _, made := link.Made(in); made || found == nil {
			found = link
		}
	}
	if found == nil && c.Stored != nil {
		if m := c.Stored(in); m != nil {
			found = c.intern(m, l.place)
		}
	}
	return found
}

// Maker returns the link that made the very content of an input, which may be an earlier build than the one in place.
// It is nil for a file that no stage made.
func (c *Chain) Maker(l *Link, input int) (*Link, error) {
	in, maker := l.Inputs[input], l.Makers[input]
	if maker != nil {
		if _, made := maker.Made(in); made {
			return maker, nil
		}
	}
	if in.Stage == "" {
		return nil, nil
	}
	if c.Stored != nil {
		if m := c.Stored(in); m != nil {
			return c.follow(c.intern(m, l.place)), nil
		}
	}
	return nil, fmt.Errorf("no manifest tells what made the %s that %s read; build %[2]s again", in.Stage, l.Stage)
}
