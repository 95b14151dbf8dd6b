// Package jsonfile moves values between recipes and the JSON that they read and write.
package jsonfile

import (
	"encoding/json"
	"io"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// A Style is a way to write JSON. The zero Style is one line, with <, > and & escaped.
type Style struct {
	Indented, Unescaped bool
	// Identity, if it is not nil, is the part of the value that matters to later stages.
	Identity any
}

// Write writes value as the job's output of that name.
func Write(job recipe.Job, name string, value any, style Style) error {
	out, err := job.Create(name)
	if err != nil {
		return err
	}
	if style.Identity != nil {
		sum := digest.NewWriter()
		if err := style.encode(sum, style.Identity); err != nil {
			return err
		}
		out.SetIdentity(sum.Sum())
	}
	return style.encode(out, value)
}

func (style Style) encode(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(!style.Unescaped)
	if style.Indented {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}

// Read decodes an input.
func Read(file recipe.File, value any) error {
	data, err := recipe.ReadAll(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// Load decodes a product of a shard.
func Load(job recipe.Job, blob recipe.Blob, value any) error {
	data, err := job.Load(blob)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
