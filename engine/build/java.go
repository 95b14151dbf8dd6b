// Java's folders of classes, which are kept as jars so that an engine is one file.

package build

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	classSuffix  = ".class"
	manifestName = "META-INF/MANIFEST.MF"
)

// ProgramName returns the name of the file that a build with that binary gives.
func ProgramName(binary string) string {
	if stem, isClass := strings.CutSuffix(path.Base(binary), classSuffix); isClass {
		return stem + ".jar"
	}
	return path.Base(binary)
}

// hasConstant reports whether a class file has text among its constants, each of which follows a tag and its length.
func hasConstant(class []byte, text string) bool {
	const utf8Tag = 1
	return bytes.Contains(class, append(binary.BigEndian.AppendUint16([]byte{utf8Tag}, uint16(len(text))), text...))
}

func hasMain(class []byte) bool {
	return hasConstant(class, "main") && hasConstant(class, "([Ljava/lang/String;)V")
}

// splitClass returns the folder from which a class's package is counted, and its name there. The class itself holds that name.
func splitClass(file string, class []byte) (root, name string, err error) {
	parts := strings.Split(filepath.ToSlash(strings.TrimSuffix(file, classSuffix)), "/")
	for i := 1; i < len(parts); i++ {
		if name := strings.Join(parts[i:], "/"); hasConstant(class, name) {
			return filepath.FromSlash(strings.Join(parts[:i], "/")), name, nil
		}
	}
	return "", "", fmt.Errorf("%s is no class of Java's, or does not lie in the folders of its package", filepath.Base(file))
}

// packClasses returns a jar that starts the class in file, and holds all that is in its folder of classes.
func packClasses(file string, class []byte) ([]byte, error) {
	root, main, err := splitClass(file, class)
	if err != nil {
		return nil, err
	}
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	add := func(name string, content []byte) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Modified: epoch})
		if err == nil {
			_, err = entry.Write(content)
		}
		return err
	}
	if err := add(manifestName, []byte("Manifest-Version: 1.0\nMain-Class: "+strings.ReplaceAll(main, "/", ".")+"\n")); err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || name == manifestName {
			return err
		}
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return err
		}
		return add(name, content)
	})
	err = cmp.Or(err, archive.Close())
	return jar.Bytes(), err
}

// describeJar leaves out the times and the order of a jar's files, which differ from build to build.
func describeJar(w io.Writer, file *bytes.Reader) error {
	var magic [2]byte
	_, _ = file.ReadAt(magic[:], 0) // A shorter file is no jar.
	archive, err := zip.NewReader(file, file.Size())
	if err != nil || string(magic[:]) != "PK" { // An archive may also follow a script.
		return errOpaque
	}
	slices.SortFunc(archive.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for _, entry := range archive.File {
		content, err := entry.Open()
		if err != nil {
			return err
		}
		part := section{name: entry.Name, size: entry.UncompressedSize64, content: content}
		if err := cmp.Or(part.describe(w), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
