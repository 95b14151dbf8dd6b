//go:build unix

package targets_test

// This file runs the scripts in testdata/cache against each kind of shared cache.
//
// The conditions are [folder] and [s3]. $REMOTE is the cache, $FILES the folder
// where its files can be seen, and $AWAY a setting that makes it unreachable.
//
//	damage flip|cut|remove GLOB   spoils the largest file that matches

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/testing/clustertest"
)

func TestCaches(t *testing.T) {
	t.Parallel()
	t.Run("folder", func(t *testing.T) {
		t.Parallel()
		runWith(t, "cache", "folder", func(_ testing.TB, env *testscript.Env) {
			env.Setenv("REMOTE", filepath.Join(env.WorkDir, "shared"))
			env.Setenv("FILES", filepath.Join(env.WorkDir, "shared", "v1"))
			env.Setenv("AWAY", "cache.remote=unmounted/shared")
		})
	})
	t.Run("s3", func(t *testing.T) {
		if testing.Short() {
			t.Skip("the back end has its own tests, and the folder's run covers the rest")
		}
		t.Parallel()
		runWith(t, "cache", "s3", func(t testing.TB, env *testscript.Env) {
			server := clustertest.StartS3(t)
			env.Values[clustertest.S3{}] = server
			env.Setenv("REMOTE", "s3://"+clustertest.Bucket+"/team")
			env.Setenv("FILES", filepath.Join(server.Dir, "team", "v1"))
			env.Setenv("AWAY", fmt.Sprintf("cache.endpoint=http://127.0.0.1:%d", clustertest.FreePorts(t, 1)[0]))
			env.Setenv("AWS_ENDPOINT_URL", server.Endpoint)
			env.Setenv("AWS_ACCESS_KEY_ID", clustertest.AccessKey)
			env.Setenv("AWS_SECRET_ACCESS_KEY", clustertest.SecretKey)
		})
	})
}

func settle(ts *testscript.TestScript) {
	if server, ok := ts.Value(clustertest.S3{}).(clustertest.S3); ok {
		server.Settle()
	}
}

func damageFiles(ts *testscript.TestScript, _ bool, args []string) {
	var largest string
	var data []byte
	for _, file := range matching(ts, args[1]) {
		if text := ts.ReadFile(file); len(text) > len(data) {
			largest, data = file, []byte(text)
		}
	}
	ts.Check(os.Remove(largest))
	switch args[0] {
	case "flip":
		data[len(data)/2] ^= 1
		ts.Check(os.WriteFile(largest, data, 0o666))
	case "cut":
		ts.Check(os.WriteFile(largest, data[:len(data)/2], 0o666))
	}
	settle(ts)
}
