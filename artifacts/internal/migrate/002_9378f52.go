package migrate

// This file is the migration from commit 9378f52. That release recorded secrets as a quick digest in manifests, and in
// clear in shards' arguments. The values of variables were in clear unless they looked like secrets. For its engine time, see 002_9378f52_shards.go.

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
)

type version2 struct{}

// completeManifest marks trainings.
func (version2) completeManifest(m *manifest.Manifest) {
	recipe := path.Base(m.Code.Package)
	if recipe == "net" || recipe == "netcommand" || recipe == "command" && m.Seconds >= manifest.LongRunSeconds {
		m.Training = true
	}
}

// findResult moves a result whose key held secrets in their earlier form.
func (version2) findResult(ctx context.Context, s *Stage, draft *manifest.Manifest) *record.Stage {
	for candidate := range s.Candidates(ctx, draft, withQuickSecrets(draft.Unobserved(), s.Secret)) {
		if result := s.rekey(ctx, candidate); result != nil && !s.Superseded(result) {
			*draft = *candidate
			return result
		}
	}
	return nil
}

// rekey returns the result under the draft's earlier key, moved to its present one. It may be in the store, in the shared cache, or only in place.
func (s *Stage) rekey(ctx context.Context, draft *manifest.Manifest) *record.Stage {
	then := withQuickSecrets(draft, s.Secret)
	if then.Key == draft.Key {
		return nil
	}
	old := s.Find(ctx, then)
	if old == nil && s.Previous != nil && s.Previous.Key == then.Key && s.HoldsAll(ctx, record.WithResults(draft, s.Previous)) {
		old = &record.Stage{Manifest: s.Previous, Uncopied: true}
	}
	if old == nil {
		return nil
	}
	result := *old
	result.Version, result.Manifest = record.StageVersion, record.WithResults(draft, Manifest(old.Manifest))
	if observed := result.Manifest.Observed; observed != nil && draft.Observed != nil {
		result.Manifest.Observed = new(*observed)
		result.Manifest.Observed.Variables = draft.Observed.Variables
	}
	if !s.LookOnly && s.Store.PutRecord(store.Name(store.Stages, draft.Key), result) == nil {
		s.Store.Remove(store.Name(store.Stages, then.Key))
	}
	return &result
}

// afterHost matches the port and path of an address, which this release took for a password.
var afterHost = regexp.MustCompile(`(://[^/\s:@]+:)(\d+(?:[/?#"']\S*)?)(\s|$)`)

func quickToken(value string) string { return "hidden:" + digest.OfString(value).String() }

func withQuickTokens(text string) string {
	text = afterHost.ReplaceAllStringFunc(text, func(match string) string {
		parts := afterHost.FindStringSubmatch(match)
		return parts[1] + quickToken(secret.Reveal(parts[2])) + parts[3]
	})
	return secret.Replace(text, quickToken)
}

// withQuickSecrets returns a draft as this release would have had it, with its key. names are those that the user calls secret.
func withQuickSecrets(draft *manifest.Manifest, names []string) *manifest.Manifest {
	then := *draft
	then.Params = maps.Clone(draft.Params)
	for name, value := range draft.Params {
		then.Params[name] = manifest.Value(mapStrings(string(value), withQuickTokens))
	}
	if draft.Observed != nil {
		then.Observed = new(*draft.Observed)
		then.Observed.Variables = maps.Clone(draft.Observed.Variables)
		for name, value := range draft.Observed.Variables {
			then.Observed.Variables[name] = withQuickTokens(secret.Hide(name, secret.Reveal(value), names...))
		}
	}
	then.Key = then.ComputeKey()
	return &then
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// mapStrings changes each string within a JSON text.
func mapStrings(text string, change func(string) string) string {
	return jsonString.ReplaceAllStringFunc(text, func(quoted string) string {
		var value string
		if json.Unmarshal([]byte(quoted), &value) != nil || change(value) == value {
			return quoted
		}
		changed, _ := rawjson.Marshal(change(value), "") // A string always encodes.
		return strings.TrimSpace(string(changed))
	})
}

// Secrets is a sharedcache.Screen for the results of this release and the one before. It holds the names that the user calls secret.
type Secrets []string

// Refusal implements sharedcache.Screen.
func (names Secrets) Refusal(result *record.Stage) string {
	if result.Version < record.StageVersion && showsSecrets(result.Manifest, names) {
		return "an earlier release recorded the values of secrets or variables with it; build it again, which repeats no game or training"
	}
	return ""
}

// Clean implements sharedcache.Screen.
func (names Secrets) Clean(result *record.Stage, shard *record.Shard) bool {
	if result.Version == record.StageVersion {
		return false
	}
	shard.Work.Args = withoutSecrets(shard.Work.Args, names)
	return true
}

// showsSecrets reports whether a manifest holds a value that would now be hidden.
// That cannot be cleaned, since the key follows from it. An engine's env may be the configuration's or the environment's.
func showsSecrets(m *manifest.Manifest, names []string) bool {
	inClear := func(name, value string) bool {
		return !strings.HasPrefix(value, "hidden:") && runner.Recorded(name, value, names...) != value
	}
	if m.Observed != nil {
		for name, value := range m.Observed.Variables {
			if inClear(name, value) {
				return true
			}
		}
	}
	for name, value := range m.Params {
		var words []string
		if json.Unmarshal([]byte(value), &words) != nil && json.Unmarshal([]byte("["+value+"]"), &words) != nil {
			continue
		}
		table, variable, isVariable := strings.Cut(name, ".env.")
		_, ofEngine := m.Params[table+".role"]
		if isVariable && ofEngine && inClear(variable, strings.Join(words, "")) {
			return true
		}
		for i, hidden := range secret.HideList(name, words, names...) {
			if hidden != words[i] && !strings.HasPrefix(words[i], "hidden:") {
				return true
			}
		}
	}
	return false
}

// withoutSecrets returns a shard's arguments with tokens for the secrets of each engine in them, and for all of its variables.
func withoutSecrets(args json.RawMessage, names []string) json.RawMessage {
	var list []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case json.Unmarshal(args, &list) == nil && list != nil:
		for i := range list {
			list[i] = withoutSecrets(list[i], names)
		}
		return encode(list)
	case json.Unmarshal(args, &fields) != nil || fields == nil:
		return args
	}
	for name, value := range fields {
		var words []string
		var values map[string]string
		switch isEngine := fields["role"] != nil; {
		case isEngine && slices.Contains([]string{"args", "startup"}, name) && json.Unmarshal(value, &words) == nil:
			fields[name] = encode(secret.HideList(name, words, names...))
		case isEngine && name == "options" && json.Unmarshal(value, &values) == nil:
			fields[name] = encode(secret.HideMap(values, names...))
		case isEngine && name == "env" && json.Unmarshal(value, &values) == nil:
			for variable := range values {
				values[variable] = runner.Recorded(variable, values[variable], names...)
			}
			fields[name] = encode(values)
		default:
			fields[name] = withoutSecrets(value, names)
		}
	}
	return encode(fields)
}
