// Package download is the recipe that fetches an input from its address.
//
// It writes the output "file". Its key holds the address and no code, so nothing is
// asked for again until the user says so. An unfinished transfer goes on where it ended.
package download

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Params say what to fetch.
type Params struct {
	// Address has no credentials, and Request is the address as the user gave it.
	Address string `key:"address"`
	Request string `hash:"-"`
	// SHA256, if set, is the digest that the file must have.
	SHA256 string `key:"sha256"`
	// Earlier is where an earlier download may lie. If it has that digest, pinning it fetches nothing.
	Earlier string `hash:"-"`
}

// Recipe fetches a file.
var Recipe = recipe.New("download", run).Having(recipe.Traits{Remake: recipe.Cheap, Code: []string{}})

func run(ctx context.Context, job recipe.Job, p Params) error {
	file, err := p.obtain(ctx, job)
	if err != nil {
		return fmt.Errorf("%s: %w", p.Address, err)
	}
	out, err := job.Create("file")
	if err != nil {
		return err
	}
	sum, size, err := copyFile(ctx, out, file)
	if err != nil {
		return err
	}
	if p.SHA256 == "" {
		job.NotRepeatable("the file at its address may change; pin it by ending the address in #sha256=" + sum)
	} else if sum != p.SHA256 {
		if file != p.Earlier {
			_ = os.Remove(file) // The next attempt must not go on from it.
		}
		return fmt.Errorf("%s is not the file that was pinned: its digest is now %s. If the new file is wanted, put that after #sha256=", p.Address, sum)
	}
	job.Count("bytes", size)
	job.Check("sha256", recipe.Pass, sum)
	return nil
}

// obtain returns the path of a whole copy of the file.
func (p Params) obtain(ctx context.Context, job recipe.Job) (string, error) {
	if p.SHA256 != "" {
		if sum, _, err := copyFile(ctx, io.Discard, p.Earlier); err == nil && sum == p.SHA256 {
			return p.Earlier, nil
		}
	}
	dir, err := job.Kept().WorkDir()
	if err != nil {
		return "", err
	}
	t := transfer{request: p.Request, dir: dir, pinned: p.SHA256 != "", progress: func(done, total int64) { job.Progress("bytes", done, total) }}
	return t.file(), t.run(ctx)
}

// copyFile returns the SHA-256 and size of what it copied.
func copyFile(ctx context.Context, to io.Writer, path string) (sum string, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer func() { _ = file.Close() }()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // That ends the copying.
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(to, hash), file)
	return hex.EncodeToString(hash.Sum(nil)), size, errors.Join(ctx.Err(), err)
}
