package store

// This file tells the runs that are working in a store from those that have died.

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// runSuffix turns the name of a run's folder in Temp into that of its lock.
const runSuffix = ".lock"

// Join makes the store ready for this process to write, and removes what killed runs left.
// command is how others will be told of it.
func (s *Store) Join(ctx context.Context, command string) (leave func(), err error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	s.holder, s.Run = fmt.Sprintf("process %d on %s (%s)", os.Getpid(), host, command), randomName()
	s.sweep()
	// The lock comes before the folder, so a folder without one is nobody's.
	s.TempDir = s.Path(Temp + "/" + s.Run)
	unlockRun, err := s.await(ctx, s.TempDir+runSuffix, false, func(string) {})
	if err != nil {
		return nil, err
	}
	leave = func() {
		_ = fspath.RemoveAll(s.TempDir) // What stays is swept by the next run.
		unlockRun()
	}
	if err := s.label(); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

func (s *Store) sweep() {
	for _, name := range s.List(Temp) {
		lock := s.Path(strings.TrimSuffix(name, runSuffix) + runSuffix)
		if unlock, _ := s.try(lock, true); unlock != nil {
			_ = fspath.RemoveAll(s.Path(name)) // What stays harms nothing, and is tried again.
			_ = os.Remove(lock)
			unlock()
		}
	}
}

// OtherRuns returns when each other run that is working in the store began, by its name.
func (s *Store) OtherRuns() map[string]time.Time {
	runs := map[string]time.Time{}
	for _, name := range s.List(Temp) {
		run, isLock := strings.CutSuffix(path.Base(name), runSuffix)
		info, err := os.Stat(s.Path(name))
		if !isLock || run == s.Run || err != nil {
			continue
		}
		if unlock, _ := s.try(s.Path(name), true); unlock != nil {
			unlock()
		} else {
			runs[run] = info.ModTime()
		}
	}
	return runs
}
