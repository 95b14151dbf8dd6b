package download

// This file reads the addresses that users give in place of files.

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/internal/sys/word"
)

var scheme = regexp.MustCompile(`(?i)^https?://`)

// IsAddress reports whether a reference to an input is to be downloaded.
func IsAddress(ref string) bool { return scheme.MatchString(ref) }

// Parse reads an address, which may end in #sha256=DIGEST. Its errors never quote it, since it may hold a password.
func Parse(ref string) (p Params, _ error) {
	address, err := url.Parse(secret.Reveal(ref))
	if err != nil || address.Hostname() == "" {
		return p, errors.New("that is no valid address; in a password, write /, ? and # as %2F, %3F and %23")
	}
	if err := secret.Check(ref); err != nil {
		return p, err
	}
	if address.Fragment != "" {
		pin := regexp.MustCompile(`^sha256=([0-9a-f]{64})$`)
		match := pin.FindStringSubmatch(strings.ToLower(address.Fragment))
		if match == nil {
			return p, errors.New("an address may end only in #sha256= and the file's digest, of 64 hexadecimal digits")
		}
		p.SHA256, address.Fragment = match[1], ""
	}
	if !isSafe(address) && (p.SHA256 == "" || public(address) != address.String()) {
		return p, errors.New("anybody on the way can read and change what comes by http; use https, or give no credentials and pin the file with #sha256=DIGEST")
	}
	p.Address, p.Request = public(address), address.String()
	return p, nil
}

// isSafe reports whether nobody can come between us and the server.
func isSafe(address *url.URL) bool {
	host := address.Hostname()
	return address.Scheme == "https" || address.Scheme == "http" && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

// public returns an address without its credentials. They do not say which file it is, so new ones fetch nothing.
func public(address *url.URL) string {
	bare := *address
	fields := strings.Split(bare.RawQuery, "&")
	for i, field := range fields {
		fields[i] = strings.TrimPrefix(secret.Scrub("?"+field), "?")
	}
	bare.User, bare.RawQuery = nil, strings.Join(fields, "&")
	return bare.String()
}

// Names returns the name of the file, and a short word that tells its address from any other.
func (p Params) Names() (file, id string) {
	const longest = 100
	address, _ := url.Parse(p.Address) // Parse has made it.
	// Some system would not take another character in a file's name, or a command line in a stage's.
	name := []rune(strings.Trim(word.Plain(path.Base(address.Path), "_.+-", "-"), ".-"))
	return cmp.Or(string(name[max(0, len(name)-longest):]), "file"), digest.OfString(p.Address).String()[:8]
}
