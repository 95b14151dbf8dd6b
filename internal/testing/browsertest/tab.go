package browsertest

// This file uses a page as a person would.

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A Tab fails its test if anything reaches the console, or if it asks any host but loopback for anything.
type Tab struct {
	t       testing.TB
	browser *Browser
	session string
	target  string
	// complaints is guarded by the browser's mutex.
	complaints []string
}

// Open shows an address in a new window, which is closed when the test ends.
func (b *Browser) Open(t testing.TB, address string) *Tab {
	t.Helper()
	tab := &Tab{t: t, browser: b}
	var made struct{ TargetID, SessionID string }
	tab.check(b.call("", "Target.createTarget", params{"url": "about:blank", "newWindow": true}, &made))
	tab.check(b.call("", "Target.attachToTarget", params{"targetId": made.TargetID, "flatten": true}, &made))
	tab.session, tab.target = made.SessionID, made.TargetID
	b.mutex.Lock()
	b.tabs[tab.session] = tab
	b.mutex.Unlock()
	t.Cleanup(tab.Close)
	for _, domain := range []string{"Runtime", "Log", "Network", "Page"} {
		tab.call(domain+".enable", nil, nil)
	}
	tab.call("Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
	tab.View(1200, false)
	tab.Go(address)
	return tab
}

// Close may be called before the test ends.
func (tab *Tab) Close() {
	b := tab.browser
	b.mutex.Lock()
	complaints := tab.complaints
	tab.complaints = nil
	delete(b.tabs, tab.session)
	b.mutex.Unlock()
	_ = b.call("", "Target.closeTarget", params{"targetId": tab.target}, nil) // It may be closed already.
	for _, complaint := range complaints {
		tab.t.Errorf("in the browser: %s", complaint)
	}
}

func (tab *Tab) hear(m message) {
	switch m.Method {
	case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening":
		tab.complaints = append(tab.complaints, string(m.Params))
	case "Network.requestWillBeSent":
		var event struct{ Request struct{ URL string } }
		_ = json.Unmarshal(m.Params, &event)
		if to, err := url.Parse(event.Request.URL); err != nil || to.Host != "" && to.Hostname() != "127.0.0.1" {
			tab.complaints = append(tab.complaints, "a request for "+event.Request.URL)
		}
	}
}

func (tab *Tab) check(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}

func (tab *Tab) call(method string, given params, result any) {
	tab.t.Helper()
	tab.check(tab.browser.call(tab.session, method, given, result))
}

// Go loads an address.
func (tab *Tab) Go(address string) {
	tab.t.Helper()
	tab.Eval("window.left = true")
	tab.call("Page.navigate", params{"url": address}, nil)
	tab.Until(`!window.left && document.readyState == "complete"`)
}

// View sets the width and the theme.
func (tab *Tab) View(width int, dark bool) {
	tab.t.Helper()
	theme := map[bool]string{false: "light", true: "dark"}[dark]
	tab.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false}, nil)
	tab.call("Emulation.setScrollbarsHidden", params{"hidden": true}, nil)
	tab.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": theme}}}, nil)
}

func (tab *Tab) evaluate(script string) (string, error) {
	var answer struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	if err := tab.browser.call(tab.session, "Runtime.evaluate", params{"expression": script, "returnByValue": true, "awaitPromise": true}, &answer); err != nil {
		return "", err
	} else if answer.ExceptionDetails != nil {
		return "", fmt.Errorf("%s: %s", script, answer.ExceptionDetails)
	}
	return fmt.Sprint(answer.Result.Value), nil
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
	for deadline := time.Now().Add(patience / 2); ; time.Sleep(30 * time.Millisecond) {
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
	codes := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowRight": 39}
	for _, name := range names {
		text := map[string]string{"Enter": "\r"}[name]
		for _, kind := range []string{"keyDown", "keyUp"} {
			tab.call("Input.dispatchKeyEvent", params{"type": kind, "key": name, "code": name, "windowsVirtualKeyCode": codes[name], "text": text}, nil)
		}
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
	tab.call("Input.insertText", params{"text": text}, nil)
}

// Choose picks an option of a list.
func (tab *Tab) Choose(selector, value string) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf(`(e => (e.value = %q, e.value == %[1]q && ["input", "change"].map(type => e.dispatchEvent(new Event(type, {bubbles: true})))))(document.querySelector(%q))`, value, selector))
}

// Upload gives a file to an input.
func (tab *Tab) Upload(selector, path string) {
	tab.t.Helper()
	var found struct{ Result struct{ ObjectID string } }
	tab.call("Runtime.evaluate", params{"expression": fmt.Sprintf("document.querySelector(%q)", selector)}, &found)
	tab.call("DOM.setFileInputFiles", params{"files": []string{path}, "objectId": found.Result.ObjectID}, nil)
}

// Picture saves the whole page as a PNG file.
func (tab *Tab) Picture(path string) {
	tab.t.Helper()
	var picture struct{ Data []byte }
	var size struct{ CSSContentSize params }
	tab.call("Page.getLayoutMetrics", nil, &size)
	size.CSSContentSize["scale"] = 1
	tab.call("Page.captureScreenshot", params{"captureBeyondViewport": true, "clip": size.CSSContentSize}, &picture)
	tab.check(os.WriteFile(path, picture.Data, 0o666))
}
