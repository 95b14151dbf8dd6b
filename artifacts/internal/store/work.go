package store

// This file names the folders in which users' programs work.

import (
	"net/url"
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// StageClaim is what a run holds while it builds a stage, and so while it uses the stage's folders in Work.
func StageClaim(stage string) Claim { return Claim{Name: "stage " + stage} }

// WorkName returns the name of the folder for a stage's attempts under one key.
func WorkName(stage string, key digest.Digest) string {
	return Work + "/" + strings.ReplaceAll(url.QueryEscape(stage), ".", "%2E") + "." + key.String()
}

// StageOfWork returns the stage that a folder in Work belongs to.
func StageOfWork(name string) string {
	escaped, _, _ := strings.Cut(path.Base(name), ".")
	stage, _ := url.QueryUnescape(escaped) // A name that is not ours belongs to no stage.
	return stage
}
