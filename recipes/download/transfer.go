package download

// This file talks to the server.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/code"
)

const (
	// maxSilence is how long a server may send nothing.
	maxSilence    = time.Minute
	mostRedirects = 10
	// sniffed is how much of a body tells a web page from a file.
	sniffed = 512
)

// A transfer keeps what it has received in a folder, where a later one finds it.
type transfer struct {
	request, dir string
	// pinned means that the whole is checked afterwards, so that parts may be joined on no word of the server's.
	pinned   bool
	progress func(done, total int64)
}

// A partial says which version of the file the folder holds the start of.
type partial struct {
	Version int `json:"version"`
	// Validator is the server's ETag or date for it, if it gave one. Size is 0 if it is not known.
	Validator string `json:"validator"`
	Size      int64  `json:"size"`
}

const partialVersion = 1

func (t transfer) file() string      { return filepath.Join(t.dir, "received") }
func (t transfer) aboutFile() string { return filepath.Join(t.dir, "received.json") }

// resumable returns how many bytes need not be fetched again.
func (t transfer) resumable() (p partial, have int64) {
	text, _ := os.ReadFile(t.aboutFile()) // Without it, the transfer starts again.
	info, err := os.Stat(t.file())
	if err != nil || json.Unmarshal(text, &p) != nil || p.Version != partialVersion || p.Validator == "" && !t.pinned {
		return partial{}, 0
	}
	// A server refuses a range that holds nothing, so the last byte is always asked for.
	return p, max(0, info.Size()-1)
}

var errCut = errors.New("the connection was cut")

// run goes on after a cut for as long as each attempt gets further.
func (t transfer) run(ctx context.Context) error {
	for furthest := int64(0); ; {
		err := t.attempt(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		_, have := t.resumable()
		switch {
		case !errors.Is(err, errCut):
			return err
		case have == 0:
			return fmt.Errorf("%w; run again", err)
		case have <= furthest:
			return fmt.Errorf("%w; run again, to go on from there if the server can", err)
		}
		furthest = have
	}
}

var client = &http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
	next.Header.Del("Referer") // It would show the query's credentials to another server.
	switch {
	case len(earlier) > mostRedirects:
		return errors.New("it is redirected round in a circle")
	case isSafe(earlier[0].URL) && !isSafe(next.URL), earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https":
		return fmt.Errorf("it is redirected to %s://%s, which is not secure", next.URL.Scheme, next.URL.Host)
	}
	return nil
}}

func (t transfer) attempt(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(maxSilence, func() { cancel(fmt.Errorf("the server sent nothing for %v", maxSilence)) })
	defer silence.Stop()

	before, have := t.resumable()
	response, err := t.ask(ctx, before, have)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	now := partial{partialVersion, validatorOf(response), max(0, response.ContentLength)}
	start, startErr := io.ReadAll(io.LimitReader(response.Body, sniffed))
	switch {
	case have > 0 && response.StatusCode == http.StatusPartialContent && continues(response, before, have):
		now = before
	case have > 0 && (response.StatusCode == http.StatusPartialContent || response.StatusCode == http.StatusRequestedRangeNotSatisfiable):
		// The file has changed, and the server has not compared the validator.
		if err := os.Remove(t.file()); err != nil {
			return err
		}
		return t.attempt(ctx)
	case response.StatusCode != http.StatusOK:
		return refusal(response)
	case strings.HasPrefix(http.DetectContentType(start), "text/html"): // Servers' own word for a file's type is often wrong.
		return fmt.Errorf("%s answered with a web page, and not a file; give the address that the page's download link leads to", response.Request.URL.Host)
	default:
		have = 0
	}
	if startErr != nil {
		return fmt.Errorf("%w (%w)", errCut, startErr)
	}
	return t.receive(io.MultiReader(bytes.NewReader(start), response.Body), now, have, func() { silence.Reset(maxSilence) })
}

func (t transfer) ask(ctx context.Context, before partial, have int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.request, nil)
	if err != nil {
		return nil, errors.New("that is no valid address")
	}
	request.Header.Set("User-Agent", "kingmaker/"+code.Version())
	request.Header.Set("Accept-Encoding", "identity") // Ranges and digests are of the file as it is published.
	if have > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	if have > 0 && before.Validator != "" {
		request.Header.Set("If-Range", before.Validator)
	}
	response, err := client.Do(request)
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err // The rest is the address, with its credentials.
	}
	return response, err
}

// validatorOf leaves out a weak ETag, which does not vouch for the bytes.
func validatorOf(response *http.Response) string {
	if tag := response.Header.Get("ETag"); tag != "" && !strings.HasPrefix(tag, "W/") {
		return tag
	}
	return response.Header.Get("Last-Modified")
}

// continues reports whether a response holds all the rest of the same file.
func continues(response *http.Response, before partial, have int64) bool {
	var first, last, size int64
	_, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &size)
	validator := validatorOf(response)
	return err == nil && first == have && last == size-1 && (before.Size == 0 || size == before.Size) && (validator == "" || validator == before.Validator)
}

func refusal(response *http.Response) error {
	advice := "check the address"
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		advice = "if it needs credentials, write https://USER:PASSWORD@HOST/..."
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		advice = "try again later"
	}
	return fmt.Errorf("%s answered %d %s; %s", response.Request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode), advice)
}

// receive writes a body after the first have bytes of the file. It calls alive whenever something has come.
func (t transfer) receive(body io.Reader, about partial, have int64, alive func()) (err error) {
	file, err := os.OpenFile(t.file(), os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	// The old bytes go before the new validator is written, so that it never vouches for them.
	text, _ := json.Marshal(about) // It holds only text and numbers.
	if err := file.Truncate(have); err != nil {
		return err
	}
	if err := os.WriteFile(t.aboutFile(), text, 0o666); err != nil {
		return err
	}
	buffer := make([]byte, 256<<10)
	for {
		n, readErr := body.Read(buffer)
		if _, err := file.WriteAt(buffer[:n], have); err != nil {
			return err
		}
		have += int64(n)
		alive()
		t.progress(have, about.Size)
		switch {
		case readErr == nil:
		case readErr != io.EOF || have < about.Size:
			return fmt.Errorf("%w after %d bytes (%w)", errCut, have, readErr)
		case have == 0:
			return errors.New("the server sent an empty file")
		default:
			return nil
		}
	}
}
