package secret

// This file finds the secrets in settings, by the names that the user has declared and by the usual ones.

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// secretName takes KEY and PAT only in capitals, as variables have them, since many a setting has a key that is no secret.
const (
	secretWord = `(?i:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|auth|private|licen[cs]e|secret)[_-]?key)`
	secretName = `(?:` + secretWord + `[\w-]*|[A-Z0-9]_(?:KEY|PAT|PASS|PWD|AUTH))`
)

// These are compiled on first use. Together they take 0.7 ms, which the start of every watched program would cost too.
var (
	secretKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(secretName + `$|(?i:secret|token|passw(?:or)?d|credential)[^.]*$`)
	})
	// secretFlag matches an argument whose value is the next one.
	secretFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^--?[\w-]*` + secretWord + `$`) })
	// secretsWithin each match what leads up to a secret, and then the secret. The first three cannot match plain prose.
	secretsWithin = sync.OnceValue(func() []*regexp.Regexp {
		return []*regexp.Regexp{
			regexp.MustCompile(`(` + secretName + `=|://[^/\s:@]+:)(` + secretValue + `|[^\s/]+@|\S+)`),
			regexp.MustCompile(`(https?://)([^/\s:@]+@)`),
			regexp.MustCompile(`(?i)([?&](?:[\w-]*signature|sig|key|auth)=)([^&#\s]+)`),
			regexp.MustCompile(`((?:^|\s)--?[\w-]*` + secretWord + `\s+|(?i:authorization:\s*(?:(?:bearer|basic|token)\s+)?|\bbearer\s+)|` +
				secretWord + `:\s+|(?i:name\s+)[\w ]*` + secretName + `\s+value\s+)(` + secretValue + `|\S+)`),
		}
	})
)

// secretValue matches a quoted value with a space in it.
const secretValue = `"[^"]* [^"]*"|'[^']* [^']*'`

// port matches what follows the host in an address, where a password would follow the user.
var port = regexp.MustCompile(`^\d+($|[/?#"'][^@]*$)`)

// Hide returns the value of a setting with tokens for its secrets. names are those that the user calls secret.
// Hiding a value again changes nothing.
func Hide(name, value string, names ...string) string {
	if value == "" || IsToken(value) {
		return value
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
	return replaceSecrets(value, patterns, hidden)
}

func replaceSecrets(value string, patterns []*regexp.Regexp, with func(found string) string) string {
	for _, pattern := range patterns {
		value = pattern.ReplaceAllStringFunc(value, func(match string) string {
			parts := pattern.FindStringSubmatch(match)
			if parts == nil {
				return match
			}
			lead, found := parts[1], parts[2]
			isHidden := strings.HasPrefix(found, "hidden:") || strings.HasPrefix(found, blank) || strings.HasSuffix(lead, "://hidden:")
			if isHidden || strings.HasPrefix(lead, "://") && port.MatchString(found) {
				return match
			}
			return lead + with(found)
		})
	}
	return value
}

// Scrub blanks out what a message quotes as NAME=secret or within an address. It is for settings that were refused before they could be hidden.
func Scrub(message string) string {
	return replaceSecrets(message, secretsWithin()[:3], func(string) string { return blank })
}

// HideList is Hide for a list of words, in which a flag may be followed by its value.
func HideList(name string, words []string, names ...string) []string {
	list := slices.Clone(words)
	for i, word := range words {
		if i > 0 && precedesSecret(words[i-1], names) {
			list[i] = hidden(word)
		} else {
			list[i] = Hide(name, word, names...)
		}
	}
	return list
}

// HideMap is Hide for named values, such as an engine's options.
func HideMap(values map[string]string, names ...string) map[string]string {
	values = maps.Clone(values)
	for name, value := range values {
		values[name] = Hide(name, value, names...)
	}
	return values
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
