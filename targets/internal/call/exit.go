package call

// This file is how a call ends.

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

// The exit statuses other than success.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130
)

var ErrInterrupted = errors.New("interrupted; finished work is kept, and the next run goes on from it")

// An exitError chooses the exit status. Any other error gives statusFailed.
type exitError struct {
	error
	status int
}

func (e exitError) Error() string { return secret.Scrub(e.error.Error()) }
func (e exitError) Unwrap() error { return e.error }

// ExitStatus is also how Mage learns the status.
func (e exitError) ExitStatus() int { return e.status }

// StatusOf returns the exit status that an error calls for.
func StatusOf(err error) int {
	exit := exitError{status: statusFailed}
	errors.As(err, &exit)
	return exit.status
}

// Usage marks an error as a wrong call or configuration. It returns nil for nil.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return exitError{err, statusUsage}
}

func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// Conclude gives an error its exit status, and keeps the promise that --json always prints one object.
func (c *Call) Conclude(ctx context.Context, err error) error {
	err = cmp.Or(err, c.unwritten)
	if err == nil {
		return nil
	}
	exit := exitError{err, StatusOf(err)}
	if ctx.Err() != nil {
		exit = exitError{ErrInterrupted, statusInterrupted}
	}
	if c.JSON && !c.Emitted {
		_ = c.EmitJSON(BuildReport{Stages: []artifacts.Outcome{}, Error: exit.Error()})
	}
	return exit
}
