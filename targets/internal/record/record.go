// Package record keeps each result in experiments/, and builds one again from there.
//
// A record is a summary, which package experiment defines, and then all that repeating the result needs: the
// settings, the manifests of the stages behind it, and where each engine's sources stood in git.
package record

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
	"github.com/kingmaker/kingmaker/internal/sys/wholefile"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
)

// A Record is one file of experiments/.
type Record struct {
	experiment.Summary
	Rerun Rerun `json:"rerun"`
}

// A Rerun is what building a result again takes.
type Rerun struct {
	// Target, Flags and Config are as in the manifest of the result.
	Target string          `json:"target"`
	Flags  []manifest.Flag `json:"flags,omitempty"`
	Config []string        `json:"config"`
	Trees  []Tree          `json:"trees,omitempty"`
	// Measured holds the outputs of the small stages that cannot be repeated, such as a comparison of speeds, by stage and name.
	Measured map[string]map[string]string `json:"measured,omitempty"`
	// Stages holds brief manifests, each after those that it read. The last is the result's.
	Stages []*manifest.Manifest `json:"stages"`
}

// Result returns the manifest of the result itself.
func (r *Record) Result() *manifest.Manifest {
	m := *r.Rerun.Stages[len(r.Rerun.Stages)-1]
	m.Target, m.Flags, m.Config = r.Rerun.Target, r.Rerun.Flags, r.Rerun.Config
	return &m
}

const (
	idLength = 10
	// shortestID is the fewest digits by which a result can be named.
	shortestID = 4
)

// ID names a build. The outputs count, since a match on a clock gives other games under the same key.
func ID(m *manifest.Manifest) string {
	sum := digest.NewWriter()
	_, _ = fmt.Fprintln(sum, m.Stage, m.Key)
	for _, out := range m.Outputs {
		_, _ = fmt.Fprintln(sum, out.Name, out.Content())
	}
	return sum.Sum().String()[:idLength]
}

// fileName ends in random letters, so that two branches never write different records under one name.
func (r *Record) fileName() string {
	return fmt.Sprintf("%s-%s-%s-%s%s", r.Date.Format(time.DateOnly), engineconfig.SafeName(r.Target), r.ID, strings.ToLower(rand.Text()[:4]), experiment.Suffix)
}

// withID returns those of the records' paths that have an ID which begins so.
func withID(names []string, id string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		rest := name[:max(0, strings.LastIndex(name, "-"))]
		return !strings.HasPrefix(rest[strings.LastIndex(rest, "-")+1:], id)
	})
}

// write adds the record to a workspace, and returns its path there. A record is never changed afterwards.
func (r *Record) write(root string) (string, error) {
	text, err := rawjson.Marshal(r, "  ")
	if err != nil {
		return "", err
	}
	name := path.Join(experiment.Folder, r.fileName())
	return name, wholefile.Write(filepath.Join(root, name), text)
}

// Read reads the record in a file. Errors call it by name.
func Read(file, name string) (*Record, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if _, err := experiment.ParseSummary(name, text); err != nil {
		return nil, err
	}
	var r Record
	err = rawjson.Unmarshal(experiment.TrimMark(text), &r)
	if err == nil && (len(r.Rerun.Stages) == 0 || slices.Contains(r.Rerun.Stages, nil)) {
		err = errors.New("it lists no stages")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole record: %w", name, err)
	}
	return &r, nil
}

// ErrUnknownID means that no record has an ID.
var ErrUnknownID = errors.New("`kingmaker results` lists the ids")

// Find returns the record whose ID begins so.
func Find(root, id string) (*Record, error) {
	names, err := experiment.Names(root)
	if err != nil {
		return nil, err
	}
	// A record may have been renamed, so the names alone do not tell.
	results, problems := experiment.Read(root, names)
	results = slices.DeleteFunc(results, func(s experiment.Summary) bool { return len(id) < shortestID || !strings.HasPrefix(s.ID, id) })
	if len(results) > 1 {
		return nil, fmt.Errorf("%s is the start of both %s and %s; give more of the id", id, results[0].ID, results[1].ID)
	}
	if len(results) == 1 {
		return Read(filepath.Join(root, results[0].Files[0]), results[0].Files[0])
	}
	if len(problems) > 0 && len(id) >= shortestID {
		_, problems = experiment.Read(root, withID(names, id))
		err = errors.Join(problems...)
	}
	return nil, cmp.Or(err, fmt.Errorf("no record in %s/ has the id %q; %w", experiment.Folder, id, ErrUnknownID))
}
