package collect

// This file lists what the store holds, what each file needs, and what it cost.

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// An entry is a file of the store, a topic of answers, or a program's folder.
type entry struct {
	size  int64
	files int
	used  time.Time
	// needs names the entries without which this one is of no use.
	needs []string

	cost       Cost
	seconds    float64
	unfinished bool
	// damaged marks the record of a stage that fails its check, so that what it needed is unknown.
	damaged bool
}

// An inventory holds the entries by their names in the store.
type inventory map[string]*entry

// takeInventory fails if anything cannot be read, since that would pass for something that nothing needs.
func takeInventory(s *store.Store) (inventory, error) {
	all := inventory{}
	packed, err := s.PackedFiles()
	if err != nil {
		return nil, err
	}
	for _, file := range packed {
		all[file.Name] = &entry{size: file.Size, files: 1, used: file.Used}
	}
	for _, folder := range []string{store.Objects, store.Stages, store.Shards, store.Checkpoints, store.Answers, store.Work} {
		if err := all.addFolder(s, folder); err != nil {
			return nil, err
		}
	}
	for name, e := range all {
		if folderOf(name) == store.Answers && s.Has(record.EngineTimeMark(name)) {
			e.cost = EngineTime // Its searches may have outlived every shard and stage that asked for them.
		}
	}
	// Shards go first, since a stage counts its own time only if they do not.
	for _, folder := range []string{store.Shards, store.Stages} {
		for name, e := range all {
			if folderOf(name) != folder {
				continue
			}
			if err := all.describe(s, name, e); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func folderOf(name string) string {
	folder, _, _ := strings.Cut(name, "/")
	return folder
}

func (all inventory) addFolder(s *store.Store, folder string) error {
	return filepath.WalkDir(s.Path(folder)+string(filepath.Separator), func(path string, file fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = file.Info()
		}
		switch {
		case errors.Is(err, fs.ErrNotExist): // A build may have just removed it.
			return nil
		case err != nil && folder != store.Work: // A program may lock its own folders, which name nothing else.
			return err
		case err != nil:
			return nil
		}
		inner, _ := filepath.Rel(s.Path(folder), path) // It lies below.
		inner = filepath.ToSlash(inner)
		entriesAreFolders := folder == store.Answers || folder == store.Work
		if entriesAreFolders && inner != "." {
			all.addFile(folder+"/"+folderOf(inner), info)
		} else if !info.IsDir() {
			all.addFile(folder+"/"+inner, info)
		}
		return nil
	})
}

// addFile adds a file or folder to an entry, whose time of use is that of its latest part.
func (all inventory) addFile(name string, info fs.FileInfo) {
	if all[name] == nil {
		all[name] = &entry{}
	}
	e := all[name]
	if folder := folderOf(name); folder == store.Checkpoints || folder == store.Work {
		e.cost, e.unfinished = Training, true
	}
	if !info.IsDir() {
		e.size += info.Size()
		e.files++
	}
	if info.ModTime().After(e.used) {
		e.used = info.ModTime()
	}
}

// describe fills in an entry from its record.
func (all inventory) describe(s *store.Store, name string, e *entry) (err error) {
	if folderOf(name) == store.Shards {
		err = e.describeShard(s, name)
	} else {
		err = all.describeStage(s, name, e)
		e.damaged = errors.Is(err, store.ErrDamaged) && s.Has(name)
	}
	if errors.Is(err, store.ErrDamaged) {
		return nil // A power cut leaves such files, and no build can use them.
	}
	return err
}

func (e *entry) describeShard(s *store.Store, name string) error {
	var shard record.Shard
	if err := s.Examine(name, &shard); err != nil {
		return err
	}
	e.need(shard.Objects(), shard.Topics)
	if shard.IsEngineTime() {
		e.cost, e.seconds = EngineTime, shard.Seconds
	}
	for _, input := range shard.Work.Inputs {
		if len(shard.Work.Uses) > 0 { // What an engine was asked may be needed to make sense of its answers.
			e.needs = append(e.needs, store.Name(store.Objects, input.Digest))
		}
	}
	return nil
}

func (all inventory) describeStage(s *store.Store, name string, e *entry) error {
	var stage record.Stage
	if err := s.Examine(name, &stage); err != nil {
		return err
	}
	if stage.Version > record.StageVersion || stage.Manifest == nil || stage.Manifest.Version > manifest.Version {
		return fmt.Errorf("%s %w", s.Path(name), store.ErrTooNew)
	}
	e.need(stage.Objects(), stage.Topics)
	e.cost, e.seconds = costOf(stage.Manifest), max(stage.Manifest.Seconds, stage.Manifest.EngineSeconds)
	for _, key := range stage.Shards {
		name := store.Name(store.Shards, key)
		e.needs = append(e.needs, name)
		if shard := all[name]; shard != nil && shard.cost == e.cost {
			e.seconds = 0
		}
	}
	return nil
}

func (e *entry) need(objects, topics []digest.Digest) {
	for _, object := range objects {
		e.needs = append(e.needs, store.Name(store.Objects, object))
	}
	for _, topic := range topics {
		e.needs = append(e.needs, record.TopicFolder(topic))
	}
}

// A selection is a set of entries that holds all that they need.
type selection struct {
	all   inventory
	names map[string]bool
	size  int64
}

func (all inventory) selectNone() *selection { return &selection{all: all, names: map[string]bool{}} }

// add selects an entry and all that it needs, and returns those that were not selected before.
func (s *selection) add(name string) (added []string) {
	e := s.all[name]
	if e == nil || s.names[name] {
		return nil
	}
	s.names[name] = true
	s.size += e.size
	added = append(added, name)
	for _, needed := range e.needs {
		added = append(added, s.add(needed)...)
	}
	return added
}

// undo takes back what add returned.
func (s *selection) undo(added []string) {
	for _, name := range added {
		delete(s.names, name)
		s.size -= s.all[name].size
	}
}
