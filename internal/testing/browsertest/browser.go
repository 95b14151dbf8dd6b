// Package browsertest uses pages in headless Chromium as a person would.
package browsertest

import (
	"context"
	"os"
	"time"

	"github.com/chromedp/chromedp"
)

// patience is how long anything may take on a busy machine.
const patience = time.Minute

// A Browser is one Chromium, which tests share since it is slow to start.
type Browser struct {
	ctx context.Context
	// Close ends it.
	Close func()
}

// Start starts the program, with an empty profile and none of its own networking.
func Start(chromium string) (*Browser, error) {
	home, err := os.MkdirTemp("", "chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.UserDataDir(home), chromedp.Env("HOME="+home), chromedp.StartTimeout(patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	program, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(program)
	b := &Browser{ctx: ctx, Close: func() {
		closeTab()
		stop()
		_ = os.RemoveAll(home)
	}}
	if err := chromedp.Do(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}
