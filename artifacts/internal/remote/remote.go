// Package remote reaches a cache that several workspaces share: a folder, or a
// bucket of an S3 service. It moves named bytes, and knows nothing of what they mean.
package remote

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// A Backend holds files, whose names are clean relative paths with slashes. It
// is safe for concurrent use, by several machines too.
type Backend interface {
	// Get returns a file's content, or ErrNotFound. It may be damaged: the caller checks.
	Get(ctx context.Context, name string) ([]byte, error)
	// Put creates or replaces a file. Others see all of it or none, so it can be repeated after any error.
	Put(ctx context.Context, name string, data []byte) error
	// List returns the size of every file below a folder, by its whole name. A folder that is not there has none.
	List(ctx context.Context, folder string) (map[string]int64, error)
}

// ErrNotFound means that the cache is there and lacks the file.
var ErrNotFound = errors.New("no such file")

// A lasting error is one that trying again would not cure.
type lasting struct{ error }

func (e lasting) Unwrap() error { return e.error }

// largest bounds a download, far above any file that Kingmaker stores.
const largest = 2 << 30

// Settings say where the cache is.
type Settings struct {
	Remote   string `key:"remote" help:"The shared cache: a folder, or s3://BUCKET/PREFIX."`
	Endpoint string `key:"endpoint" help:"The URL of the S3 service; by default AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL."`
	Region   string `key:"region" help:"The S3 region; by default AWS_REGION, the endpoint's, or us-east-1."`
	Engines  bool   `key:"engines" help:"Also fetch engine binaries and other programs, which trusts all who can write to the cache."`
}

// Validate checks the addresses. It never quotes one, since a wrong one may hold a secret.
func (s Settings) Validate() error {
	if s.Endpoint != "" {
		if _, err := parseEndpoint(s.Endpoint); err != nil {
			return err
		}
	}
	if !strings.Contains(s.Remote, "://") {
		return nil
	}
	_, _, err := parseBucket(s.Remote)
	return err
}

var errInlineSecret = errors.New("must not hold credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")

func parseEndpoint(text string) (*url.URL, error) {
	if strings.Contains(text, "@") {
		return nil, fmt.Errorf("endpoint %w", errInlineSecret)
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Trim(u.Path, "/")+u.RawQuery != "" {
		return nil, errors.New("endpoint must be a URL with no path, such as https://s3.eu-west-1.amazonaws.com")
	}
	return u, nil
}

// Open returns the cache, without reaching for it. A relative folder is taken from base.
func Open(s Settings, base string) (Backend, error) {
	if strings.Contains(s.Remote, "://") {
		bucket, err := openS3(s)
		if err != nil {
			return nil, err
		}
		return &retrying{Backend: bucket, pause: firstPause}, nil
	}
	return folder(fspath.Abs(base, fspath.ExpandHome(s.Remote))), nil
}
