package serve

// This file takes in a book from the browser.

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
)

const (
	uploadFolder  = "books"
	largestUpload = 4 << 30
)

// A picked file has a path, or else a reason why it will not do.
type picked struct {
	Path    string `json:"path,omitempty"`
	Mistake string `json:"mistake,omitempty"`
}

func (s *server) upload(r *http.Request) (picked, error) {
	path, err := s.keepUpload(r.URL.Query().Get("name"), http.MaxBytesReader(nil, r.Body, largestUpload))
	if err != nil {
		return picked{Mistake: err.Error()}, nil
	}
	return picked{Path: s.folders.label(path)}, nil
}

// keepUpload writes over no file. Another book of the same name gets a folder named for its content.
func (s *server) keepUpload(name string, content io.Reader) (string, error) {
	name = strings.TrimLeft(engineconfig.SafeName(name), ".-")
	if name == "" {
		return "", errors.New("the file needs a name")
	}
	dir, err := s.folders.resolve(uploadFolder)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return "", err
	}
	aside, err := os.MkdirTemp(dir, ".upload-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(aside) }()
	temp := filepath.Join(aside, name)
	sum, err := save(temp, content)
	if err != nil {
		return "", err
	}
	if err := checkBook(temp); err != nil {
		return "", fmt.Errorf("%s %w", name, err)
	}
	for _, path := range []string{filepath.Join(dir, name), filepath.Join(dir, sum.String()[:8], name)} {
		if _, err := os.Lstat(path); err == nil {
			if _, err := s.folders.file(path); err == nil && s.holds(path, sum) {
				return path, nil
			}
		} else if _, err := s.folders.resolve(path); err == nil {
			return path, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.Rename(temp, path))
		}
	}
	return "", fmt.Errorf("%s/%s is taken; rename the file", uploadFolder, name)
}

func save(path string, content io.Reader) (digest.Digest, error) {
	file, err := os.Create(path)
	if err != nil {
		return digest.Digest{}, err
	}
	sum := digest.NewWriter()
	_, err = io.Copy(io.MultiWriter(file, sum), content)
	return sum.Sum(), errors.Join(err, file.Sync(), file.Close())
}

func (s *server) holds(path string, want digest.Digest) bool {
	sum, err := digest.OfFile(s.ctx, path)
	return err == nil && sum == want
}
