// One engine process: lines in, lines out, and how it ends.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

// The ways in which an engine fails at one position. Test with errors.Is. The
// session stays usable: its next request starts a new process.
var (
	ErrCrashed     = errors.New("the engine stopped")
	ErrTimeout     = errors.New("the engine did not answer in time")
	ErrIllegalMove = errors.New("the engine gave an illegal move")
)

// ErrKilled comes with ErrCrashed if something else seems to have ended the engine.
var ErrKilled = errors.New("perhaps killed from outside")

// IsFault reports whether err is one of those, which a new process might not repeat.
func IsFault(err error) bool {
	return errors.Is(err, ErrCrashed) || errors.Is(err, ErrTimeout) || errors.Is(err, ErrIllegalMove)
}

const (
	maxLine    = 1 << 20 // a longer line is cut into pieces
	quitGrace  = 2 * time.Second
	lastLines  = 5   // of each stream, quoted when an engine fails
	earlyLines = 200 // cover a greeting with many options, and a trial search
)

// A pipe reads and writes on goroutines of its own, so that an engine that stops
// reading, or writes without end, cannot block its caller past a deadline.
type pipe struct {
	process *proc.Process
	input   chan string
	output  chan string // closed at the end of the output
	closed  chan struct{}
	files   []*os.File
	timer   *time.Timer

	// asked is when the engine was last sent something. If Kingmaker is suspended after that, the engine gets extra time.
	asked      time.Time
	extra      time.Duration
	extensions int

	unread string
	recent [lastLines]string
	lines  int
	stderr proc.Tail
	// grievance is the first of the early lines that complains about a network.
	grievance string
}

func (s *Session) startPipe() (*pipe, error) {
	theirInput, ourInput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeFiles(theirInput)
	ourOutput, theirOutput, err := os.Pipe()
	if err != nil {
		closeFiles(ourInput)
		return nil, err
	}
	defer closeFiles(theirOutput)

	p := &pipe{
		input: make(chan string, 256), output: make(chan string, 4), closed: make(chan struct{}),
		files: []*os.File{ourInput, ourOutput}, timer: time.NewTimer(time.Hour),
	}
	p.process, err = s.startProcess(func(cmd *exec.Cmd) {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = theirInput, theirOutput, &p.stderr
		cmd.WaitDelay = 200 * time.Millisecond // A crashed engine's children may hold its streams open.
	})
	if err != nil {
		closeFiles(p.files...)
		return nil, err
	}
	go p.write(ourInput)
	go p.read(ourOutput)
	return p, nil
}

func closeFiles(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

func (p *pipe) write(to *os.File) {
	for text := range p.input {
		_, _ = to.WriteString(text) // the reader sees that the engine has gone
	}
}

func (p *pipe) read(from *os.File) {
	defer close(p.output)
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		select {
		case p.output <- string(buffer[:n]):
		case <-p.closed:
		}
	}
}

// send queues lines. It does not wait: every exchange ends in a read with a deadline.
func (p *pipe) send(lines ...string) { p.sendText(strings.Join(lines, "\n") + "\n") }

func (p *pipe) sendText(text string) {
	p.asked, p.extra, p.extensions = time.Now(), 0, 0
	select {
	case p.input <- text:
	default:
		p.process.Kill() // it answers without reading, so its answers mean nothing
	}
}

// line returns the next line that is not blank, without surrounding space. The
// deadline is asked for only when there is no line at hand.
func (p *pipe) line(ctx context.Context, deadline func() time.Time) (string, error) {
	for {
		line, rest, whole := strings.Cut(p.unread, "\n")
		if !whole && len(line) < maxLine {
			if err := p.fill(ctx, deadline()); err != nil {
				return "", err
			}
			continue
		}
		p.unread = rest
		line = strings.TrimSpace(line)
		if line != "" {
			p.recent[p.lines%lastLines] = line
			p.lines++
			if p.lines <= earlyLines && p.grievance == "" && isGrievance(line) {
				p.grievance = line
			}
			return line, nil
		}
	}
}

func (p *pipe) fill(ctx context.Context, deadline time.Time) error {
	wait := time.Until(deadline.Add(p.extra))
	if wait < 0 {
		return p.expire()
	}
	p.timer.Reset(wait)
	select {
	case text, open := <-p.output:
		if !open {
			return ErrCrashed
		}
		p.unread += text
		return nil
	case <-p.timer.C:
		return p.expire()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// expire returns ErrTimeout, or else starts the wait again because the silence may not be the engine's.
func (p *pipe) expire() error {
	const mostExtensions = 5
	if p.extensions == mostExtensions || !proc.PausedSince(p.asked.Add(p.extra)) {
		return ErrTimeout
	}
	p.extra, p.extensions = time.Since(p.asked), p.extensions+1
	return nil
}

// after returns a deadline that falls d after it is first asked for.
func after(d time.Duration) func() time.Time {
	var deadline time.Time
	return func() time.Time {
		if deadline.IsZero() {
			deadline = time.Now().Add(d)
		}
		return deadline
	}
}

// until passes lines to take until it returns true, for at most the given time.
func (p *pipe) until(ctx context.Context, timeout time.Duration, take func(line string) bool) error {
	deadline := after(timeout)
	for {
		line, err := p.line(ctx, deadline)
		if err != nil || take(line) {
			return err
		}
	}
}

// stop asks the engine to quit, kills it after the grace period, and reaps it.
// Its input stays open until then, because some engines spin at the end of input.
func (p *pipe) stop(grace time.Duration) {
	p.send("quit")
	close(p.input)
	close(p.closed)
	p.timer.Reset(grace)
	select {
	case <-p.process.Done():
	case <-p.timer.C:
		p.process.Kill()
		<-p.process.Done()
	}
	closeFiles(p.files...)
}

// lastWords describes a stopped engine's end, as indented lines.
func (p *pipe) lastWords() string {
	var words strings.Builder
	quote := func(stream, line string) {
		line = strings.TrimSpace(line)
		if line != "" {
			fmt.Fprintf(&words, "\n  %s: %s", stream, printable(line))
		}
	}
	for i := max(0, p.lines-lastLines); i < p.lines; i++ {
		quote("output", p.recent[i%lastLines])
	}
	if !strings.Contains(p.unread, "\n") {
		quote("output", p.unread)
	}
	for _, line := range p.stderr.Lines(lastLines) {
		quote("stderr", line)
	}
	return words.String()
}

// printable makes an engine's line safe and short enough for a message.
func printable(line string) string {
	const longest = 200
	line = secret.Mask(line)
	if len(line) > longest {
		line = line[:longest] + "..."
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return ' '
		}
		return r
	}, line)
}
