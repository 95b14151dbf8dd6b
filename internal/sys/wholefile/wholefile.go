// Package wholefile writes small files so that no reader, and no kill, finds part of one.
package wholefile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write makes the file's folder, writes a hidden file there, and renames that into place.
func Write(path string, data []byte) error {
	folder, name := filepath.Split(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	aside, err := os.Create(filepath.Join(folder, "."+name))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(aside.Name()) }() // It is gone if all went well.
	_, err = aside.Write(data)
	if err := errors.Join(err, aside.Sync(), aside.Close()); err != nil {
		return err
	}
	return os.Rename(aside.Name(), path)
}
