package browsertest

// This file is one window of the browser.

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A Tab fails its test if anything reaches the console, or if it asks any host but loopback for anything.
type Tab struct {
	t      testing.TB
	ctx    context.Context
	cancel func()

	mutex      sync.Mutex
	complaints []string
}

// Open shows an address in a new window, which is closed when the test ends.
func (b *Browser) Open(t testing.TB, address string) *Tab {
	t.Helper()
	tab := &Tab{t: t}
	tab.ctx, tab.cancel = chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true), chromedp.WithListener(tab.hear))
	t.Cleanup(tab.Close)
	tab.check(chromedp.Do(tab.ctx))
	call(tab, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(tab, emulation.SetScrollbarsHidden, emulation.SetScrollbarsHiddenParams{Hidden: true})
	tab.View(1200, false)
	tab.Go(address)
	return tab
}

// Close may be called before the test ends.
func (tab *Tab) Close() {
	complaints := tab.Complaints()
	tab.cancel()
	for _, complaint := range complaints {
		tab.t.Errorf("in the browser: %s", complaint)
	}
}

// Complaints returns what has reached the console so far, which then no longer fails the test.
func (tab *Tab) Complaints() []string {
	tab.mutex.Lock()
	defer tab.mutex.Unlock()
	complaints := tab.complaints
	tab.complaints = nil
	return complaints
}

func (tab *Tab) hear(event any) {
	var complaint string
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		complaint = fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception)
	case *runtime.EventConsoleAPICalled:
		complaint = "a call of console." + string(e.Type)
	case *log.EventEntryAdded:
		complaint = e.Entry.Text + " " + e.Entry.URL
	case *page.EventJavascriptDialogOpening:
		complaint = "a dialogue: " + e.Message
	case *network.EventRequestWillBeSent:
		if to, err := url.Parse(e.Request.URL); err != nil || to.Host != "" && to.Hostname() != "127.0.0.1" {
			complaint = "a request for " + e.Request.URL
		}
	}
	if complaint != "" {
		tab.mutex.Lock()
		defer tab.mutex.Unlock()
		tab.complaints = append(tab.complaints, complaint)
	}
}

func (tab *Tab) check(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}

func run[T any](tab *Tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func (tab *Tab) do(action chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	_, err := run(tab, action)
	tab.check(err)
}

func call[P any](tab *Tab, command cdp.Command[P, cdp.Empty], params P) {
	tab.t.Helper()
	_, err := chromedp.Call(tab.ctx, command, params)
	tab.check(err)
}

// Go loads an address.
func (tab *Tab) Go(address string) {
	tab.t.Helper()
	tab.do(chromedp.Navigate(address))
}

// View sets the width and the theme.
func (tab *Tab) View(width int, dark bool) {
	tab.t.Helper()
	theme := map[bool]string{false: "light", true: "dark"}[dark]
	tab.do(chromedp.EmulateViewport(int64(width), 800))
	call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
}

func (tab *Tab) evaluate(script string) (string, error) {
	value, err := run(tab, chromedp.Evaluate[any](script, chromedp.EvalAwaitPromise))
	return fmt.Sprint(value), err
}

// Eval returns the value of a script as text.
func (tab *Tab) Eval(script string) string {
	tab.t.Helper()
	value, err := tab.evaluate(script)
	tab.check(err)
	return value
}

func (tab *Tab) await(script string, holds func(string) bool, what string) string {
	tab.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(30 * time.Millisecond) {
		value, err := tab.evaluate(script) // It fails while a page is being replaced.
		if err == nil && holds(value) {
			return value
		} else if time.Now().After(deadline) {
			tab.t.Fatalf("%s, but got %q (%v); the page says:\n%s", what, value, err, tab.Eval("document.body.innerText"))
		}
	}
}

// Until waits for a condition.
func (tab *Tab) Until(condition string) {
	tab.t.Helper()
	tab.await("Boolean("+condition+")", func(value string) bool { return value == "true" }, "waited for "+condition)
}

// Text waits until the visible text of an element matches, and returns the match and its groups.
func (tab *Tab) Text(selector, pattern string) []string {
	tab.t.Helper()
	want := regexp.MustCompile(pattern)
	script := fmt.Sprintf("(e => e.checkVisibility() ? e.innerText : '')(document.querySelector(%q))", selector)
	return want.FindStringSubmatch(tab.await(script, want.MatchString, "waited for "+pattern+" in "+selector))
}

// Keys presses Tab, Enter, Escape or an arrow for each name.
func (tab *Tab) Keys(names ...string) {
	tab.t.Helper()
	keys := map[string]string{"Tab": kb.Tab, "Enter": kb.Enter, "Escape": kb.Escape, "ArrowLeft": kb.ArrowLeft, "ArrowRight": kb.ArrowRight}
	for _, name := range names {
		tab.do(chromedp.KeyEvent(keys[name]))
	}
}

// TabTo presses Tab until the focus is on an element that matches, can be used, and begins with the text.
func (tab *Tab) TabTo(selector, text string) {
	tab.t.Helper()
	is := fmt.Sprintf("(e => e.matches(%q) && !e.disabled && e.ariaDisabled != 'true' && e.checkVisibility() && e.textContent.startsWith(%q))", selector, text)
	tab.Until("[...document.querySelectorAll('*')].some" + is)
	for range 300 {
		if tab.Eval(is+"(document.activeElement)") == "true" {
			return
		}
		tab.Keys("Tab")
	}
	tab.t.Fatalf("the keyboard does not reach %s %s", selector, text)
}

// Press works a button or link by keyboard alone.
func (tab *Tab) Press(selector string, text ...string) {
	tab.t.Helper()
	tab.TabTo(selector, strings.Join(text, " "))
	tab.Keys("Enter")
}

// Type replaces the text of a field.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf("(e => (e.focus(), e.select(), e == document.activeElement))(document.querySelector(%q))", selector))
	call(tab, input.InsertText, input.InsertTextParams{Text: text})
}

// Choose picks an option of a list.
func (tab *Tab) Choose(selector, value string) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf(`(e => (e.value = %q, e.value == %[1]q && ["input", "change"].map(type => e.dispatchEvent(new Event(type, {bubbles: true})))))(document.querySelector(%q))`, value, selector))
}

// Upload gives a file to an input.
func (tab *Tab) Upload(selector, path string) {
	tab.t.Helper()
	tab.do(chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

// Picture saves the whole page as a PNG file.
func (tab *Tab) Picture(path string) {
	tab.t.Helper()
	picture, err := run(tab, chromedp.FullScreenshot(100))
	tab.check(err)
	tab.check(os.WriteFile(path, picture, 0o666))
}
