// One engine process: lines in, lines out, and how it ends.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	maxLine     = 1 << 20 // a longer line is cut into pieces
	readSize    = 64 << 10
	mostUnsent  = 256 // messages that an engine has not read
	quickSearch = 20 * time.Millisecond
	quitGrace   = 2 * time.Second
	lastLines   = 5   // of each stream, quoted when an engine fails
	earlyLines  = 200 // cover a greeting with many options, and a trial search
)

// A transport carries bytes to an engine and back. A stream is the real one.
type transport interface {
	write(message []byte) bool
	read(ctx context.Context, buffer []byte, wait time.Duration, soon bool) (int, error)
	close()
}

// A pipe exchanges lines with one process.
type pipe struct {
	process *proc.Process
	stream  transport
	buffer  []byte
	log     *dialogueLog // or nil
	// quick means that the engine's last search was short, and ran on no clock.
	quick bool

	// asked is when the engine was last sent something. If Kingmaker is suspended after that, the engine gets extra time.
	asked      time.Time
	extra      time.Duration
	extensions int
	// missed is the last deadline that has passed, and expire decides what comes of it.
	missed time.Time
	expire func(*pipe) error

	unread string
	recent [lastLines]string
	lines  int
	stderr proc.Tail
	// netError is the first of the early lines that complains about a network.
	netError string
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

	ours, err := newStream(ourInput, ourOutput)
	if err != nil {
		return nil, err
	}

	p := &pipe{expire: s.expire, stream: ours, buffer: make([]byte, readSize)}
	p.log, err = openLog(s.settings)
	if err != nil {
		ours.close()
		return nil, err
	}
	p.process, err = s.startProcess(func(cmd *exec.Cmd) {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = theirInput, theirOutput, &p.stderr
		cmd.WaitDelay = 200 * time.Millisecond // A crashed engine's children may hold its streams open.
	})
	if err != nil {
		ours.close()
		p.log.close()
		return nil, err
	}
	return p, nil
}

func closeFiles(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// send does not wait for the engine to read the lines. Every exchange ends in a read with a deadline.
func (p *pipe) send(lines ...string) { p.sendText([]byte(strings.Join(lines, "\n") + "\n")) }

// sendText sends whole lines, and does not keep text.
func (p *pipe) sendText(text []byte) {
	p.asked, p.extra, p.extensions = time.Now(), 0, 0
	if p.log != nil {
		p.log.add('>', string(text))
	}
	if !p.stream.write(text) {
		p.process.Kill() // It answers without reading, so its answers mean nothing.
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
			if p.log != nil {
				p.log.add('<', line)
			}
			p.recent[p.lines%lastLines] = line
			p.lines++
			if p.lines <= earlyLines && p.netError == "" && isNetError(line) {
				p.netError = line
			}
			return line, nil
		}
	}
}

func (p *pipe) fill(ctx context.Context, deadline time.Time) error {
	waited := time.Since(p.asked)
	wait := deadline.Sub(p.asked) + p.extra - waited
	if wait < 0 {
		// On a busy machine, the answer may have come while this process waited for a core.
		missed := deadline.Add(p.extra)
		if missed.Equal(p.missed) {
			return p.expire(p)
		}
		p.missed, wait = missed, 0
	}
	n, err := p.stream.read(ctx, p.buffer, wait, p.quick && waited < quickSearch)
	if errors.Is(err, io.EOF) {
		return ErrCrashed
	}
	p.unread += string(p.buffer[:n])
	return err
}

// expireUnlessPaused returns ErrTimeout, or else starts the wait again because the silence may not be the engine's.
func (p *pipe) expireUnlessPaused() error {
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
	// Its output is still read, or it might be stuck in writing and never see the command.
	for deadline := time.Now().Add(grace); !p.process.Ended() && time.Now().Before(deadline); {
		if _, err := p.stream.read(context.Background(), p.buffer, 10*time.Millisecond, false); err != nil {
			select {
			case <-p.process.Done():
			case <-time.After(time.Until(deadline)):
			}
		}
	}
	p.process.Kill()
	<-p.process.Done()
	p.stream.close()
	p.log.close()
}

// lastOutput describes a stopped engine's end, as indented lines.
func (p *pipe) lastOutput() string {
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
