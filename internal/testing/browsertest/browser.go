// Package browsertest drives headless Chromium through its debugging pipe.
package browsertest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"
)

// patience is how long anything may take on a busy machine.
const patience = 2 * time.Minute

// A Browser is one Chromium, which tests share since it is slow to start.
type Browser struct {
	cmd     *exec.Cmd
	profile string
	orders  *os.File

	mutex   sync.Mutex
	count   int
	waiting map[int]chan message
	tabs    map[string]*Tab
}

type message struct {
	ID      int             `json:"id,omitempty"`
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

type params = map[string]any

// Start starts the program, with an empty profile and none of its own networking.
func Start(chromium string) (*Browser, error) {
	profile, err := os.MkdirTemp("", "chromium")
	if err != nil {
		return nil, err
	}
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + profile, "--remote-debugging-pipe",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // It refuses to start as root otherwise.
	}
	theirIn, orders, inErr := os.Pipe()
	answers, theirOut, outErr := os.Pipe()
	b := &Browser{cmd: exec.Command(chromium, flags...), profile: profile, orders: orders, waiting: map[int]chan message{}, tabs: map[string]*Tab{}}
	b.cmd.Env, b.cmd.ExtraFiles = append(os.Environ(), "HOME="+profile), []*os.File{theirIn, theirOut}
	if err := errors.Join(inErr, outErr, b.cmd.Start(), theirIn.Close(), theirOut.Close()); err != nil {
		return nil, err
	}
	go b.listen(bufio.NewReader(answers))
	return b, nil
}

// Close ends the browser, which leaves when its pipe is closed.
func (b *Browser) Close() {
	_ = b.orders.Close()
	late := time.AfterFunc(10*time.Second, func() { _ = b.cmd.Process.Kill() })
	_ = b.cmd.Wait()
	late.Stop()
	_ = os.RemoveAll(b.profile)
}

func (b *Browser) listen(answers *bufio.Reader) {
	for {
		data, err := answers.ReadBytes(0)
		var m message
		if err != nil || json.Unmarshal(data[:len(data)-1], &m) != nil {
			return
		}
		b.mutex.Lock()
		if asker := b.waiting[m.ID]; asker != nil {
			asker <- m
			delete(b.waiting, m.ID)
		} else if tab := b.tabs[m.Session]; tab != nil {
			tab.hear(m)
		}
		b.mutex.Unlock()
	}
}

// call runs a method of the DevTools protocol. result may be nil.
func (b *Browser) call(session, method string, given params, result any) error {
	answer := make(chan message, 1)
	b.mutex.Lock()
	b.count++
	order := message{ID: b.count, Session: session, Method: method}
	b.waiting[order.ID] = answer
	b.mutex.Unlock()
	if given != nil {
		order.Params, _ = json.Marshal(given)
	}
	data, _ := json.Marshal(order)
	if _, err := b.orders.Write(append(data, 0)); err != nil {
		return err
	}
	select {
	case m := <-answer:
		if m.Error != nil {
			return fmt.Errorf("%s: %s", method, m.Error)
		} else if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	case <-time.After(patience):
		return fmt.Errorf("the browser did not answer %s", method)
	}
}
