package targets_test

// This file opens the report in a real browser.

import (
	"bytes"
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func init() { scriptCommands["browse"] = browse }

// browse FILE loads a page in headless Chromium, and fails if anything reaches
// the console. The page as the browser understood it becomes standard output.
func browse(ts *testscript.TestScript, negated bool, args []string) {
	chromium, _ := testkit.FindProgram("chromium")
	// Chromium's sockets need a shorter path than a script's folder has.
	profile, err := os.MkdirTemp("", "chromium")
	ts.Check(err)
	defer func() { _ = os.RemoveAll(profile) }()
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + profile, "--enable-logging=stderr", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // It refuses to start as root otherwise.
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	page := url.URL{Scheme: "file", Path: filepath.ToSlash(ts.MkAbs(args[0]))}
	var log bytes.Buffer
	cmd := exec.CommandContext(ctx, chromium, append(flags, page.String())...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "HOME="+profile), ts.Stdout(), &log, time.Minute
	if err := cmd.Run(); err != nil {
		ts.Fatalf("chromium: %v\n%s", err, &log)
	}
	expect(ts, negated, !strings.Contains(log.String(), ":CONSOLE"), "the browser's log is:\n%s", &log)
}
