package remote

// This file finds the user's keys. It does not use the library's providers,
// which may run programs or call services that the user never named.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/ini.v1"
)

// keys are S3 credentials. With no id, requests are anonymous.
type keys struct {
	id, secret, token string
	// source says where they came from.
	source string
}

func findKeys() (keys, error) {
	k := keys{os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN"), "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"}
	if k.id == "" && k.secret == "" {
		var err error
		if k, err = keysInFile(); err != nil {
			return keys{}, err
		}
	}
	if (k.id == "") != (k.secret == "") {
		return keys{}, fmt.Errorf("the credentials in %s are incomplete: give both the key's id and its secret", k.source)
	}
	return k, nil
}

func keysInFile() (keys, error) {
	path, profile := os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), cmp.Or(os.Getenv("AWS_PROFILE"), "default")
	if home, err := os.UserHomeDir(); path == "" && err == nil {
		path = filepath.Join(home, ".aws", "credentials")
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return keys{}, nil
	} else if err != nil {
		return keys{}, fmt.Errorf("reading the credentials: %w", err)
	}
	file, err := ini.LoadSources(ini.LoadOptions{SpaceBeforeInlineComment: true}, text)
	if err != nil { // Its message quotes the line.
		return keys{}, fmt.Errorf("the credentials file %s has a line that is neither [PROFILE] nor NAME = VALUE", path)
	}
	if !file.HasSection(profile) && profile != "default" {
		return keys{}, fmt.Errorf("the credentials file %s has no profile [%s], which AWS_PROFILE names", path, profile)
	}
	value := func(name string) string { return file.Section(profile).Key(name).Value() }
	return keys{value("aws_access_key_id"), value("aws_secret_access_key"), value("aws_session_token"), fmt.Sprintf("[%s] of %s", profile, path)}, nil
}

// hide takes the keys out of what a server said.
func (k keys) hide(text string) string {
	for _, secret := range []string{k.token, k.secret, k.id} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// refusal explains a server's code for a request that it would not allow.
func (k keys) refusal(code string) error {
	if k.id == "" {
		return fmt.Errorf("it needs credentials (%s); set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or write ~/.aws/credentials", code)
	}
	return fmt.Errorf("it refused the credentials in %s (%s); check that they are right, and may list, read and write the bucket", k.source, k.hide(code))
}
