package enginetime

// This file tells whether an old build's engine is one that the stage has now.

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
)

// enginesIn finds the engines among a recipe's parameters.
func enginesIn(params any) (engines []engineio.Settings) {
	if engine, ok := params.(engineio.Settings); ok {
		return []engineio.Settings{engine}
	}
	var parts []reflect.Value
	switch v := reflect.ValueOf(params); v.Kind() {
	case reflect.Pointer:
		parts = append(parts, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, v.Field(i))
		}
	}
	for _, part := range parts {
		if part.IsValid() && part.CanInterface() {
			engines = append(engines, enginesIn(part.Interface())...)
		}
	}
	return engines
}

// modernise puts tokens for the secrets of an old shard's engine, which it has in clear.
// It reports false if the stage has no such engine.
func (c *conversion) modernise(old *engineio.Settings) bool {
	for _, now := range c.engines {
		if now.Role == old.Role && fingerprint(now) == fingerprint(*old) {
			old.Args, old.Env, old.Options, old.Startup = now.Args, now.Env, now.Options, now.Startup
			return true
		}
	}
	return false
}

// fingerprint is Settings.Fingerprint as both releases had it, with secrets in clear.
func fingerprint(s engineio.Settings) string {
	args, startup, env, options := slices.Clone(s.Args), slices.Clone(s.Startup), maps.Clone(s.Env), maps.Clone(s.Options)
	for _, list := range [][]string{args, startup} {
		for i, text := range list {
			list[i] = secret.Reveal(text)
		}
	}
	for _, table := range []map[string]string{env, options} {
		for name, text := range table {
			table[name] = secret.Reveal(text)
		}
	}
	return fmt.Sprintf("%q %q %q %q %q %q", s.Protocol, args, env, options, startup, s.Restart) + s.ScoreSide
}

// sameFiles compares a role's files in two builds. Each release observes more or less of what an
// engine reads, so of the observed files only those count that both builds have as often.
func sameFiles(then, now []manifest.Input, role string) bool {
	roles := []string{role}
	if describeFiles(then, roles, false) != describeFiles(now, roles, false) {
		return false
	}
	before := observedFiles(then, role)
	for name, contents := range observedFiles(now, role) {
		comparable := len(before[name]) == len(contents) || len(before[name]) > 0 && name != path.Join(recipe.ObservedDir, "folder")
		if comparable && !slices.Equal(before[name], contents) {
			return false
		}
	}
	return true
}

func observedFiles(inputs []manifest.Input, role string) map[string][]string {
	contents := map[string][]string{}
	for _, in := range inputs {
		if in.Role == role && in.Observed {
			contents[in.Name] = append(contents[in.Name], in.Content().String())
		}
	}
	return contents
}

// describeFiles returns the text by which the files of some roles entered keys.
func describeFiles(inputs []manifest.Input, roles []string, observed bool) string {
	var text strings.Builder
	for _, role := range roles {
		for _, in := range inputs {
			if in.Role == role && (observed || !in.Observed) {
				fmt.Fprintf(&text, "file %q %q %s\n", in.Role, in.Name, in.Content())
			}
		}
	}
	return text.String()
}

// describeAsSecond is describeFiles as 9378f52 had it, which left out the name of an only role.
func describeAsSecond(inputs []manifest.Input, roles []string) string {
	text := describeFiles(inputs, roles, true)
	if len(slices.Compact(slices.Clone(roles))) != 1 {
		return text
	}
	return strings.ReplaceAll(text, fmt.Sprintf("file %q ", roles[0]), "file ")
}
