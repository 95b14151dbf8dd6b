package serve_test

// This file starts real servers, and one browser for all the tests.

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/testing/browsertest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
	"github.com/kingmaker/kingmaker/targets"
)

var pictures = flag.String("pictures", "", "save a picture of each page that is checked in this `folder`")

func TestMain(m *testing.M) {
	testscript.Main(thenCloseBrowser{m}, map[string]func(){"kingmaker": func() { os.Exit(targets.Main(os.Args[1:])) }})
}

type thenCloseBrowser struct{ *testing.M }

var browser *browsertest.Browser

func (m thenCloseBrowser) Run() int {
	status := m.M.Run()
	if browser != nil {
		browser.Close()
	}
	return status
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// slow skips a test that takes too long for every run.
func slow(t *testing.T) {
	if !testkit.InCI() || testing.Short() {
		t.Skip("this long browser test runs only with CI=true, and without -short")
	}
}

type workspace struct {
	t   *testing.T
	dir string
}

func newWorkspace(t *testing.T, config string) workspace {
	w := workspace{t, filepath.Join(t.TempDir(), "project")}
	w.write("kingmaker.toml", config)
	return w
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) write(name, text string) {
	w.t.Helper()
	must(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
	must(w.t, os.WriteFile(w.path(name), []byte(text), 0o666))
}

func (w workspace) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.path(name))
	must(w.t, err)
	return string(data)
}

func (w workspace) command(words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = w.dir
	return cmd
}

// run returns all that a command prints.
func (w workspace) run(words ...string) string {
	w.t.Helper()
	out, err := w.command(words...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%v: %v\n%s", words, err, out)
	}
	return string(out)
}

// withSquire copies Squire's sources to where the workspace builds them from.
func (w workspace) withSquire() workspace {
	must(w.t, os.CopyFS(w.path("engine/squire"), os.DirFS(filepath.Join(testkit.Root(), "engine", "squire"))))
	return w
}

// background starts a command. interrupt, which is also called when the test ends, returns its exit status.
func (w workspace) background(cmd *exec.Cmd) (interrupt func() int) {
	must(w.t, cmd.Start())
	interrupt = sync.OnceValue(func() int {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	})
	w.t.Cleanup(func() { interrupt() })
	return interrupt
}

type server struct {
	workspace
	// address has the token, and origin neither that nor a path.
	address   *url.URL
	origin    string
	interrupt func() int
	process   *os.Process
}

func (w workspace) serve(flags ...string) server {
	w.t.Helper()
	var log bytes.Buffer
	cmd := w.command(append([]string{"kingmaker", "serve", "--port", "0", "--jobs", "1"}, flags...)...)
	stdout, err := cmd.StdoutPipe()
	must(w.t, err)
	cmd.Stderr = &log
	s := server{workspace: w, interrupt: w.background(cmd)}
	s.process = cmd.Process
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		w.t.Fatalf("serve ended with status %d:\n%s", s.interrupt(), &log)
	}
	s.address, err = url.Parse(strings.TrimSpace(line))
	must(w.t, err)
	s.origin = "http://" + s.address.Host
	return s
}

func (s server) open(path string) *browsertest.Tab {
	s.t.Helper()
	if testing.Short() {
		s.t.Skip("a browser is slow to start")
	}
	if chromium := testkit.Program(s.t, "chromium"); browser == nil {
		var err error
		browser, err = browsertest.Start(chromium)
		must(s.t, err)
	}
	joint := "?"
	if strings.Contains(path, "?") {
		joint = "&"
	}
	return browser.Open(s.t, s.origin+path+joint+s.address.RawQuery)
}

// inspect holds the page as it stands to testdata/inspect.js, wide and narrow, in both themes.
func inspect(t *testing.T, tab *browsertest.Tab, name string) {
	t.Helper()
	script, err := os.ReadFile("testdata/inspect.js")
	must(t, err)
	for _, width := range []int{375, 1200} {
		for _, dark := range []bool{true, false} {
			tab.View(width, dark)
			view := fmt.Sprintf("%s-%d-%s", name, width, map[bool]string{false: "light", true: "dark"}[dark])
			if faults := tab.Eval(string(script)); faults != "" {
				t.Errorf("%s:\n%s", view, faults)
			}
			if *pictures != "" {
				tab.Picture(filepath.Join(*pictures, view+".png"))
			}
		}
	}
}
