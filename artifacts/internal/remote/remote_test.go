package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/clustertest"
)

// useKeys hides the developer's own credentials and settings.
func useKeys(t *testing.T, id, secret string) {
	for _, name := range []string{"SESSION_TOKEN", "PROFILE", "REGION", "DEFAULT_REGION", "ENDPOINT_URL", "ENDPOINT_URL_S3"} {
		t.Setenv("AWS_"+name, "")
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(t.TempDir(), "credentials"))
	t.Setenv("AWS_ACCESS_KEY_ID", id)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
}

func open(t *testing.T, s Settings) Backend {
	t.Helper()
	b, err := Open(s, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestFolder(t *testing.T) {
	testBackend(t, open(t, Settings{Remote: "cache"}), open(t, Settings{Remote: "unmounted/cache"}))
}

func TestS3(t *testing.T) {
	server := clustertest.StartS3(t)
	useKeys(t, clustertest.AccessKey, clustertest.SecretKey)
	s := Settings{Remote: "s3://" + clustertest.Bucket + "/our team/", Endpoint: server.Endpoint}
	testBackend(t, open(t, s), open(t, Settings{Remote: s.Remote, Endpoint: closedEndpoint()}))
	if _, err := os.Stat(filepath.Join(server.Dir, "our team", "a", "b", "small")); err != nil {
		t.Errorf("the prefix was not used: %v", err)
	}
	get := func(t *testing.T, s Settings) error {
		_, err := open(t, s).Get(t.Context(), "a/b/small")
		return err
	}

	t.Run("no bucket", func(t *testing.T) {
		wantError(t, get(t, Settings{Remote: "s3://draughts", Endpoint: server.Endpoint}), "has no bucket draughts")
	})
	for name, c := range map[string]struct{ id, secret, want string }{
		"wrong secret": {clustertest.AccessKey, "hunter2", "refused the credentials in AWS_ACCESS_KEY_ID"},
		"wrong id":     {"hunter2", clustertest.SecretKey, "refused the credentials in AWS_ACCESS_KEY_ID"},
		"no keys":      {"", "", "needs credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			useKeys(t, c.id, c.secret)
			_, listErr := open(t, s).List(t.Context(), "a")
			for _, err := range []error{get(t, s), listErr, open(t, s).Put(t.Context(), "new", []byte("x"))} {
				wantError(t, err, c.want)
			}
		})
	}
	t.Run("credentials file and endpoint variable", func(t *testing.T) {
		useKeys(t, "", "")
		writeCredentials(t, "[default]\r\naws_access_key_id=hunter2\r\naws_secret_access_key=hunter2\r\n[team]\r\naws_access_key_id = "+
			clustertest.AccessKey+"\r\naws_secret_access_key = "+clustertest.SecretKey+"\r\n")
		t.Setenv("AWS_ENDPOINT_URL", server.Endpoint)
		wantError(t, get(t, Settings{Remote: s.Remote}), "refused the credentials in [default] of")
		t.Setenv("AWS_PROFILE", "team")
		if err := get(t, Settings{Remote: s.Remote}); err != nil {
			t.Error(err)
		}
	})
}

func closedEndpoint() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.URL
}

func writeCredentials(t *testing.T, text string) {
	if err := os.WriteFile(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// wantError also checks that no key is in the message.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error with %q", err, want)
	}
	for _, secret := range []string{"hunter2", clustertest.AccessKey, clustertest.SecretKey} {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("the error gives away a key: %v", err)
		}
	}
}

// testBackend checks the contract of Backend. away is one of the same kind that cannot be reached.
func testBackend(t *testing.T, b, away Backend) {
	ctx := t.Context()
	put := func(t *testing.T, name string, data []byte) {
		if err := b.Put(ctx, name, data); err != nil {
			t.Error(err)
		}
	}
	list := func(t *testing.T, folder string, want map[string]int64) {
		if got, err := b.List(ctx, folder); err != nil || !maps.Equal(got, want) {
			t.Errorf("List(%q) = %v, %v; want %v", folder, got, err, want)
		}
	}
	t.Run("a new cache is empty", func(t *testing.T) { list(t, "a", nil) })
	t.Run("files come back as they were put", func(t *testing.T) {
		for name, data := range map[string][]byte{"a/b/small": []byte("e4"), "a/empty": nil, "ab/large": bytes.Repeat([]byte{0, 255, 10}, 1<<20)} {
			put(t, name, []byte("to be replaced"))
			put(t, name, data)
			if got, err := b.Get(ctx, name); err != nil || !bytes.Equal(got, data) {
				t.Errorf("Get(%q) gave %d bytes, %v; want %d", name, len(got), err, len(data))
			}
		}
	})
	t.Run("a list covers one folder and all below it", func(t *testing.T) {
		list(t, "a", map[string]int64{"a/b/small": 2, "a/empty": 0})
		list(t, "a/none", nil)
	})
	t.Run("a missing file is not found", func(t *testing.T) {
		for _, name := range []string{"a/none", "none/none"} {
			if _, err := b.Get(ctx, name); !errors.Is(err, ErrNotFound) {
				t.Errorf("Get(%q): %v", name, err)
			}
		}
	})
	t.Run("writers do not disturb each other", func(t *testing.T) {
		var group sync.WaitGroup
		want := map[string]int64{}
		for i := range 40 {
			name := fmt.Sprint("many/", i%3, "/", i)
			want[name] = int64(i)
			group.Go(func() { put(t, name, make([]byte, i)) })
		}
		group.Wait()
		list(t, "many", want)
	})
	fails := func(ctx context.Context, t *testing.T, b Backend) {
		_, getErr := b.Get(ctx, "a/b/small")
		_, listErr := b.List(ctx, "a")
		for i, err := range []error{getErr, listErr, b.Put(ctx, "a/late", nil)} {
			if err == nil || errors.Is(err, ErrNotFound) {
				t.Errorf("call %d gave %v", i, err)
			}
		}
	}
	t.Run("a cache that is away is not an empty one", func(t *testing.T) { fails(ctx, t, away) })
	t.Run("calls end with their context", func(t *testing.T) {
		ended, cancel := context.WithCancel(ctx)
		cancel()
		fails(ended, t, b)
	})
}

func TestBadSettings(t *testing.T) {
	for _, c := range []struct {
		settings Settings
		want     string
	}{
		{Settings{Remote: "ftp://127.0.0.1/cache"}, "must be a folder or s3://"},
		{Settings{Remote: "s3://"}, "valid bucket"},
		{Settings{Remote: "s3://127.0.0.1:9000/chess"}, "goes in endpoint"},
		{Settings{Remote: "s3://me:hunter2@chess/x"}, "must not hold credentials"},
		{Settings{Remote: "s3://chess", Endpoint: "http://me:hunter2@127.0.0.1"}, "must not hold credentials"},
		{Settings{Remote: "s3://chess", Endpoint: "http://127.0.0.1/chess?key=hunter2"}, "no path"},
	} {
		wantError(t, c.settings.Validate(), c.want)
	}
}

func TestBadCredentials(t *testing.T) {
	s := Settings{Remote: "s3://chess", Endpoint: closedEndpoint()}
	for _, c := range []struct{ id, file, profile, want string }{
		{id: "hunter2", want: "incomplete"},
		{file: "[default]\naws_secret_access_key hunter2\n", want: "neither [PROFILE] nor"},
		{file: "[default]\n", profile: "team", want: "no profile [team]"},
	} {
		useKeys(t, c.id, "")
		writeCredentials(t, c.file)
		t.Setenv("AWS_PROFILE", c.profile)
		_, err := Open(s, "")
		wantError(t, err, c.want)
	}
}

// A real server cannot be made to fail on cue, so this one answers from a list of statuses.
func TestRetrying(t *testing.T) {
	useKeys(t, "hunter2", clustertest.SecretKey)
	statuses := make(chan int, 20)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		status := <-statuses
		w.WriteHeader(status)
		if status != http.StatusOK {
			_, _ = fmt.Fprint(w, "<Error><Code>Trouble</Code><Message>with the key hunter2</Message></Error>")
		}
	}))
	defer server.Close()
	defer close(statuses)
	b := open(t, Settings{Remote: "s3://chess", Endpoint: server.URL}).(*retrying)
	b.pause = 0
	for _, c := range []struct {
		name     string
		statuses []int
		want     string
	}{
		{"a server that never answered gets two tries", []int{503, 503}, "answered Trouble: with the key ***"},
		{"one failure goes unnoticed", []int{500, 200}, ""},
		{"a server that has answered gets more", []int{503, 429, 500, 503, 503, 200}, ""},
		{"but not endless ones", []int{503, 503, 503, 503, 503, 503}, "answered Trouble"},
		{"a refusal is final", []int{403}, "refused the credentials"},
		{"so is a bad request", []int{400}, "answered Trouble"},
	} {
		for _, status := range append(c.statuses, http.StatusOK) {
			statuses <- status
		}
		if err := b.Put(t.Context(), "file", nil); c.want != "" {
			wantError(t, err, c.want)
		} else if err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
		if len(statuses) != 1 {
			t.Fatalf("%s: made %d requests, want %d", c.name, len(c.statuses)+1-len(statuses), len(c.statuses))
		}
		<-statuses
	}
}
