// Package secret keeps passwords, and the values of the user's environment, out of
// everything that Kingmaker writes, sends or prints.
//
// A secret is replaced by a token, which is a slow digest of it. A token is safe in
// keys, manifests and shard records, and still changes when the secret does. This
// process remembers the value behind each token that it has made, so that Reveal can
// put it back as a program is started, and Mask can take it out of what that program prints.
package secret

import (
	"cmp"
	"encoding/hex"
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/argon2"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

const (
	tokenPrefix = "hidden:argon2_"
	// blank is what is printed in place of a secret.
	blank = "***"
	// variablePrefix and a token's digest name the variable that carries its value to a worker.
	variablePrefix = "KINGMAKER_SECRET_"
)

var tokenPattern = regexp.MustCompile(tokenPrefix + `[0-9a-f]{32}`)

// known is what this process has hidden so far. It only grows.
var known = struct {
	sync.Mutex
	tokens, values map[string]string // by value, and by token
	// masks holds what is printed in place of each value, and masker is made from it on demand.
	masks  map[string]string
	masker *strings.Replacer
}{tokens: map[string]string{}, values: map[string]string{}, masks: map[string]string{}}

// token returns what stands for a value. It costs some 20 ms the first time, which is the
// point: so does each guess of somebody who has the token. The costs are OWASP's minimum for
// Argon2id. The salt is fixed, since machines that share a cache must arrive at the same keys.
func token(value string) string {
	const passes, kibibytes, threads = 2, 19 << 10, 1
	known.Lock()
	defer known.Unlock()
	if known.tokens[value] == "" {
		sum := argon2.IDKey([]byte(value), []byte("kingmaker secret"), passes, kibibytes, threads, uint32(len(digest.Digest{})))
		made := tokenPrefix + hex.EncodeToString(sum)
		known.tokens[value], known.values[made] = made, value
	}
	return known.tokens[value]
}

// addMask makes Mask replace a value. A short one is left, since it would be found in most
// messages by chance, and blanking it there would itself give it away.
func addMask(value, mask string) {
	const shortest = 5
	known.Lock()
	defer known.Unlock()
	if len(value) >= shortest && known.masks[value] == "" {
		known.masks[value], known.masker = mask, nil
	}
}

// hidden returns the token for a secret.
func hidden(value string) string {
	if IsToken(value) {
		return value
	}
	// The patterns take the quotes round a secret, and the @ after it, for part of it.
	addMask(strings.Trim(value, `"'@`), blank)
	return token(value)
}

// Variable returns the token for the value of one of the user's environment variables.
// Any of them may be a secret, whatever its name.
func Variable(name, value string) string {
	if value == "" {
		return ""
	}
	addMask(value, "$"+name)
	return token(value)
}

// IsToken reports whether text is one token and nothing else.
func IsToken(text string) bool {
	return strings.HasPrefix(text, tokenPrefix) && tokenPattern.FindString(text) == text
}

// HasToken reports whether text holds a token.
func HasToken(text string) bool { return tokenPattern.MatchString(text) }

func variableOf(token string) string { return variablePrefix + strings.TrimPrefix(token, tokenPrefix) }

// valueOf also finds what the process that submitted this worker has passed on.
func valueOf(token string) (value string, found bool) {
	known.Lock()
	value, found = known.values[token]
	known.Unlock()
	if !found {
		value, found = os.LookupEnv(variableOf(token))
		addMask(strings.Trim(value, `"'@`), blank)
	}
	return value, found
}

// Replace replaces each token whose value is known by what with makes of that value.
func Replace(text string, with func(value string) string) string {
	if !strings.Contains(text, tokenPrefix) {
		return text
	}
	return tokenPattern.ReplaceAllStringFunc(text, func(token string) string {
		value, found := valueOf(token)
		if !found {
			return token
		}
		return with(Replace(value, with)) // A secret may have been found round another.
	})
}

// Reveal puts back the secrets in text. The result is for a user's program, and for nothing else.
func Reveal(text string) string { return Replace(text, func(value string) string { return value }) }

// ErrUnknown means that stored settings hold a token that this process cannot reveal.
var ErrUnknown = errors.New("it needs a secret or a variable that is not set here; give it the same value in kingmaker.toml or the environment")

// Check returns ErrUnknown unless Reveal can put back every secret in texts.
func Check(texts ...string) error {
	for _, text := range texts {
		if HasToken(Reveal(text)) {
			return ErrUnknown
		}
	}
	return nil
}

// Environment returns the variables with which another Kingmaker process can reveal text.
func Environment(text string) map[string]string {
	variables := map[string]string{}
	for _, token := range tokenPattern.FindAllString(text, -1) {
		variables[variableOf(token)] = Reveal(token)
	}
	return variables
}

// Mask blanks out the secrets in what a user's program has printed, and puts $NAME for the value of a variable.
func Mask(text string) string {
	known.Lock()
	if known.masker == nil {
		// Of two values that start at one place the first listed is replaced, and that must be the longer.
		values := slices.SortedFunc(maps.Keys(known.masks), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
		var pairs []string
		for _, value := range values {
			pairs = append(pairs, value, known.masks[value])
		}
		known.masker = strings.NewReplacer(pairs...)
	}
	masker := known.masker
	known.Unlock()
	return masker.Replace(text)
}
