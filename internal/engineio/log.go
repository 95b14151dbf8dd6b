package engineio

// This file saves all that is said to and by an engine's process, on request.

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

// A dialogueLog is written line by line, so that it is whole however the run ends.
type dialogueLog struct {
	file  *os.File
	began time.Time
}

var notInFileNames = regexp.MustCompile(`[^\w@=.-]+`)

// openLog makes a file for one process, or returns nil if the settings ask for none.
func openLog(settings Settings) (*dialogueLog, error) {
	if settings.LogDir == "" {
		return nil, nil
	}
	if err := os.MkdirAll(settings.LogDir, 0o777); err != nil {
		return nil, fmt.Errorf("engine_log: %w", err)
	}
	name := strings.Trim(notInFileNames.ReplaceAllString(settings.Role+"-"+settings.Name, "_"), "_")
	file, err := os.CreateTemp(settings.LogDir, fmt.Sprintf("%.100s-*.log", name))
	if err != nil {
		return nil, fmt.Errorf("engine_log: %w", err)
	}
	return &dialogueLog{file, time.Now()}, nil
}

// add writes lines after the seconds since the start, and > if the engine was sent them or < if it said them.
func (l *dialogueLog) add(direction byte, lines string) {
	for line := range strings.Lines(secret.Mask(lines)) {
		// A full disk is no reason to lose a game.
		_, _ = fmt.Fprintf(l.file, "%.3f %c %s\n", time.Since(l.began).Seconds(), direction, strings.TrimSuffix(line, "\n"))
	}
}

func (l *dialogueLog) close() {
	if l != nil {
		_ = l.file.Close()
	}
}
