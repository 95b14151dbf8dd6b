// Package enginebattle reads the JSON files in which EngineBattle defines an engine.
package enginebattle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Definition says how to run an engine.
type Definition struct {
	Name, Path string
	// Protocol is "uci", "xboard" or empty.
	Protocol string
	Args     []string
	Options  map[string]string
}

var (
	protocols = map[string]string{"": "", "uci": "uci", "xboard": "xboard", "winboard": "xboard", "cecp": "xboard"}
	// argument matches a word, in which double quotes protect spaces. A backslash is part of a Windows path.
	argument = regexp.MustCompile(`(?:"[^"]*"|\S)+`)
	absolute = regexp.MustCompile(`^([A-Za-z]:)?[/\\]|^~/`)
)

// Parse reads a definition. It allows comments, trailing commas, a byte-order mark and fields that it has no use for.
func Parse(text []byte) (Definition, error) {
	var file struct {
		Name, Path, Protocol, Args, NetworkPath string
		Options                                 map[string]json.RawMessage
	}
	if err := decode(text, &file); err != nil {
		return Definition{}, err
	}
	d := Definition{Name: strings.TrimSpace(file.Name), Path: strings.TrimSpace(file.Path), Options: map[string]string{}}
	var known bool
	d.Protocol, known = protocols[strings.ToLower(strings.TrimSpace(file.Protocol))]
	if !known {
		return d, fmt.Errorf(`its Protocol is %q, but must be "UCI" or "Winboard"`, file.Protocol)
	}
	if d.Path == "" {
		return d, errors.New("it gives no Path to the engine's program")
	}
	for _, word := range argument.FindAllString(file.Args, -1) {
		d.Args = append(d.Args, strings.ReplaceAll(word, `"`, ""))
	}
	for name, raw := range file.Options {
		value := string(raw) // Numbers and booleans go to the engine as they were written.
		if raw[0] == '"' {
			_ = json.Unmarshal(raw, &value) // It has been read as JSON once already.
		}
		switch {
		case raw[0] == 'n': // null
			continue
		case raw[0] == '{' || raw[0] == '[' || strings.ContainsAny(name+value, "\r\n"):
			return d, fmt.Errorf("the option %q must be a number, true, false or one line of text", name)
		case strings.EqualFold(name, "WeightsFile") && value != "" && !absolute.MatchString(value):
			value = path.Join(file.NetworkPath, value)
		}
		d.Options[name] = value
	}
	return d, nil
}

func decode(text []byte, into any) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return err
	}
	// Standardize leaves every byte in its place, so offsets still give lines.
	if text, err = hujson.Standardize(append(text, '\n')); err != nil {
		cause := strings.TrimPrefix(err.Error(), "hujson: ")
		if strings.Contains(cause, `\`) {
			cause += `; in a Windows path write / or \\ for each \`
		}
		return fmt.Errorf("it is not JSON: %s", cause)
	}
	err = json.Unmarshal(text, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return errors.New("it must hold one object, with the engine's Name and Path")
		}
		return fmt.Errorf("line %d: %s cannot be a JSON %s", 1+bytes.Count(text[:mismatch.Offset], []byte("\n")), mismatch.Field, mismatch.Value)
	}
	return err
}
