// Package progress sees the stored bytes of an input go by while something else
// unpacks them, which is how progress through a compressed file is known.
package progress

import (
	"io"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// File returns a file whose readers pass all that they read to see. An error from see ends the reading.
func File(file recipe.File, see func(data []byte) error) recipe.File { return watched{file, see} }

type watched struct {
	recipe.File
	see func([]byte) error
}

func (w watched) Open() (io.ReadCloser, error) {
	content, err := w.File.Open()
	if err != nil {
		return nil, err
	}
	return reader{content, w.see}, nil
}

type reader struct {
	io.ReadCloser
	see func([]byte) error
}

func (r reader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if stop := r.see(p[:n]); stop != nil {
		return n, stop
	}
	return n, err
}
