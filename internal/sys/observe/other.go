//go:build !(linux && (amd64 || arm64))

package observe

import (
	"errors"
	"os/exec"
	"runtime"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

func unsupported() string {
	return "programs cannot be watched on " + runtime.GOOS + "/" + runtime.GOARCH
}

func start(*exec.Cmd, Options) (*proc.Process, Watcher, error) {
	return nil, nil, errors.ErrUnsupported
}
