package settings

// This file keeps secrets out of manifests. A digest takes the place of each, so that a changed secret is still a change.

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// secretName takes KEY and PAT only in capitals, as variables have them, since many a setting has a key that is no secret.
const (
	secretWord = `(?i:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|auth|private|licen[cs]e|secret)[_-]?key)`
	secretName = `(?:` + secretWord + `[\w-]*|[A-Z0-9]_(?:KEY|PAT|PASS|PWD|AUTH))`
)

var (
	secretKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(secretName + `$|(?i:secret|token|passw(?:or)?d|credential)[^.]*$`)
	})
	// secretFlag matches an argument whose value is the next one.
	secretFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^--?[\w-]*` + secretWord + `$`) })
	// secretsWithin each match what leads up to a secret, and then the secret.
	secretsWithin = sync.OnceValue(func() []*regexp.Regexp {
		return []*regexp.Regexp{
			regexp.MustCompile(`(` + secretName + `=|://[^/\s:@]+:)(` + secretValue + `|[^\s@/]+@|\S+)`),
			regexp.MustCompile(`(https?://)([^/\s:@]+@)`),
			regexp.MustCompile(`((?:^|\s)--?[\w-]*` + secretWord + `\s+|(?i:authorization:\s*(?:(?:bearer|basic|token)\s+)?|\bbearer\s+)|` +
				secretWord + `:\s+|(?i:name\s+)[\w ]*` + secretName + `\s+value\s+)(` + secretValue + `|\S+)`),
		}
	})
)

// secretValue matches a quoted value with a space in it.
const secretValue = `"[^"]* [^"]*"|'[^']* [^']*'`

func hidden(secret string) string { return "hidden:" + digest.OfString(secret).String() }

// Hide returns the value of a setting or variable without its secrets. names are those that the user calls secret.
func Hide(name, value string, names ...string) string {
	if value == "" {
		return ""
	}
	if isSecret(name, names) {
		return hidden(value)
	}
	lower := strings.ToLower(value)
	if len(names) == 0 && !mayBeSecret(value) && !strings.Contains(value, "://") && !strings.Contains(lower, "authorization") && !strings.Contains(lower, "bearer") {
		return value
	}
	patterns := secretsWithin()
	for _, own := range names {
		lead := `(?i)((?:^|[^\w])` + regexp.QuoteMeta(own) + `(?:=|:\s*|\s+value\s+)|(?:^|\s)--?` + regexp.QuoteMeta(strings.TrimLeft(own, "-")) + `\s+)`
		patterns = append(slices.Clip(patterns), regexp.MustCompile(lead+`(`+secretValue+`|\S+)`))
	}
	for _, pattern := range patterns {
		value = pattern.ReplaceAllStringFunc(value, func(match string) string {
			parts := pattern.FindStringSubmatch(match)
			if parts == nil || strings.HasPrefix(parts[2], "hidden:") {
				return match
			}
			return parts[1] + hidden(parts[2])
		})
	}
	return value
}

// mayBeSecret spares most names the regular expression, and most runs compiling it.
func mayBeSecret(name string) bool {
	lower := strings.ToLower(name)
	return slices.ContainsFunc([]string{"secret", "token", "pass", "credential", "key", "_pat", "_pwd", "_auth"}, func(word string) bool {
		return strings.Contains(lower, word)
	})
}

func isSecret(name string, names []string) bool {
	last := name[strings.LastIndex(name, ".")+1:]
	return mayBeSecret(last) && secretKey().MatchString(last) || slices.ContainsFunc(names, func(own string) bool { return strings.EqualFold(own, last) })
}

// precedesSecret reports whether the argument after this one is a secret.
func precedesSecret(arg string, names []string) bool {
	return strings.HasPrefix(arg, "-") && (mayBeSecret(arg) && secretFlag().MatchString(arg) ||
		slices.ContainsFunc(names, func(own string) bool {
			return strings.EqualFold(strings.TrimLeft(own, "-"), strings.TrimLeft(arg, "-"))
		}))
}
