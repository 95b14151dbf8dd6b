package store

// This file makes and names the folders in which programs work.

import (
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// StageClaim is what a run holds while it builds a stage, and so while it uses the stage's folders in Work.
func StageClaim(stage string) Claim { return Claim{Name: "stage " + stage} }

// WorkName returns the name of the folder for a stage's attempts under one key.
func WorkName(stage string, key digest.Digest) string {
	return Work + "/" + strings.ReplaceAll(url.QueryEscape(stage), ".", "%2E") + "." + key.String()
}

// StageOfWork returns the stage that a folder in Work belongs to.
func StageOfWork(name string) string {
	escaped, _, _ := strings.Cut(path.Base(name), ".")
	stage, _ := url.QueryUnescape(escaped) // A name that is not ours belongs to no stage.
	return stage
}

// Scratches makes scratch folders that are removed together. It is safe for concurrent use.
type Scratches struct {
	Store *Store
	mutex sync.Mutex
	paths []string
}

// Add makes another.
func (s *Scratches) Add() (string, error) {
	dir, err := s.Store.Scratch()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.paths = append(s.paths, dir)
	return dir, err
}

// Remove removes them all.
func (s *Scratches) Remove() {
	for _, dir := range s.paths {
		_ = fspath.RemoveAll(dir) // What stays goes with the run's folder.
	}
}
