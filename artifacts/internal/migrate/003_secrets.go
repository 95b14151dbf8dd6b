package migrate

// This file knows how commit 9378f52 and earlier recorded secrets: as a quick digest in manifests,
// and in clear in shards' arguments. The values of variables were in clear unless they looked like secrets.

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
)

// lastWithClearSecrets is the version of the stage records of those releases.
const lastWithClearSecrets = 2

// afterHost matches the port and path of an address, which those releases took for a password.
var afterHost = regexp.MustCompile(`(://[^/\s:@]+:)(\d+(?:[/?#"']\S*)?)(\s|$)`)

func quickToken(value string) string { return "hidden:" + digest.OfString(value).String() }

func withQuickTokens(text string) string {
	text = afterHost.ReplaceAllStringFunc(text, func(match string) string {
		parts := afterHost.FindStringSubmatch(match)
		return parts[1] + quickToken(secret.Reveal(parts[2])) + parts[3]
	})
	return secret.Replace(text, quickToken)
}

// WithEarlierSecrets returns a draft as those releases would have had it, with its key. names are those that the user calls secret.
func WithEarlierSecrets(draft *manifest.Manifest, names []string) *manifest.Manifest {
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

// MayHoldSecrets reports whether a result is one of those releases', whose shards must pass through WithoutSecrets before they leave the machine.
func MayHoldSecrets(result *record.Stage) bool { return result.Version <= lastWithClearSecrets }

// ShowsSecrets reports whether the manifest of such a result holds a value that would now be hidden.
// That cannot be cleaned, since the key follows from it. An engine's env may be the configuration's or the environment's.
func ShowsSecrets(m *manifest.Manifest, names []string) bool {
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

// WithoutSecrets returns a shard's arguments with tokens for the secrets of each engine in them, and for all of its variables.
func WithoutSecrets(args json.RawMessage, names []string) json.RawMessage {
	var list []json.RawMessage
	var fields map[string]json.RawMessage
	switch {
	case json.Unmarshal(args, &list) == nil && list != nil:
		for i := range list {
			list[i] = WithoutSecrets(list[i], names)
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
			fields[name] = WithoutSecrets(value, names)
		}
	}
	return encode(fields)
}

func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value) // It has just been decoded.
	return text
}
