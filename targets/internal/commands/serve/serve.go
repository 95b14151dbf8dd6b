// Package serve is the command serve: pages on loopback that show a workspace and build it.
//
// A page's order becomes the words of a command line, which run as they would in a terminal, and
// which the page shows. The pages are plain HTML and JavaScript modules in pages/, which get JSON from /api/.
package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

const defaultPort = "8420"

// A Dispatcher runs the words of a command line.
type Dispatcher func(ctx context.Context, c *call.Call, args []string) error

// Command returns the command serve.
func Command(dispatch Dispatcher) call.Command {
	return call.Command{
		Name: "serve", Summary: "Show the workspace in a browser, where it can be built and books can be evaluated",
		Example: "kingmaker serve --allow ~/engines",
		Flags: []call.Flag{
			{Name: "port", Help: "listen on this `PORT` of loopback, by default " + defaultPort + "; 0 takes any free one"},
			{Name: "allow", Kind: call.ListFlag, Help: "let the pages pick files from these `DIRS` as well as the workspace"},
		},
		Run: func(ctx context.Context, c *call.Call) error { return run(ctx, c, dispatch) },
	}
}

type server struct {
	// ctx ends with the command, and not with a request, so that closing a tab stops nothing.
	ctx      context.Context
	origin   *call.Call
	dispatch Dispatcher
	folders  folders

	jobs    jobs
	surveys surveys
	results results
	book    bookPage
}

func run(ctx context.Context, c *call.Call, dispatch Dispatcher) error {
	// A wrong call is refused at once, but the configuration may be broken for a while later on.
	if _, err := c.Config(); err != nil {
		return err
	}
	allowed, err := allowedFolders(c.Workspace, c.Flags["allow"])
	if err != nil {
		return call.Usage(err)
	}
	listener, err := listen(ctx, cmp.Or(c.Flag("port"), defaultPort))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	s := &server{ctx: ctx, origin: c, dispatch: dispatch, folders: allowed}
	s.resumeBook()
	g := guard{token: rand.Text(), port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), next: s.routes()}
	web := &http.Server{Handler: g, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(c.Stderr, "kingmaker: ", 0)}
	defer func() {
		stop()
		_ = web.Close()
		s.jobs.wait()
	}()
	ended := make(chan error, 1)
	go func() { ended <- web.Serve(listener) }()

	address := "http://" + listener.Addr().String() + "/?token=" + g.token
	if err := c.Emit(struct {
		Address string `json:"address"`
	}{address}, func() { c.Printf("%s\n", address) }); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(c.Stderr, "Open that address in a browser. Ctrl-C stops the server and its builds, and keeps finished work.")
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return call.ErrInterrupted
	}
}

func listen(ctx context.Context, port string) (net.Listener, error) {
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, call.Usagef("--port must be a whole number from 0 to 65535, not %q", port)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:"+port)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on port %s (%w); choose another with --port, or any free one with --port 0", port, cmp.Or(errors.Unwrap(err), err))
	}
	return listener, nil
}

// newCall returns a call with serve's own settings, for looking at the workspace. It reads the configuration anew.
func (s *server) newCall() *call.Call {
	w := s.origin.Workspace
	return &call.Call{
		Registry: s.origin.Registry, GoStages: s.origin.GoStages, Overrides: s.origin.Overrides,
		Workspace: &artifacts.Workspace{Root: w.Root, Jobs: w.Jobs}, Out: io.Discard, Stdout: io.Discard, Stderr: io.Discard,
	}
}
