// The part of a binary that can change what it computes.

package build

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// identity hashes what a program loads. It leaves out debugging information and
// the build id, which record line numbers and the folder of the build, and that
// folder wherever __FILE__ put it. Any other kind of file is hashed whole.
func identity(binary []byte, tree string) digest.Digest {
	if sum := digest.NewWriter(); describeJar(sum, bytes.NewReader(binary)) == nil {
		return sum.Sum()
	}
	binary = bytes.ReplaceAll(binary, []byte(tree), bytes.Repeat([]byte{'.'}, len(tree)))
	for _, describe := range []func(io.Writer, *bytes.Reader) error{describeELF, describeMachO, describePE} {
		if sum := digest.NewWriter(); describe(sum, bytes.NewReader(binary)) == nil {
			return sum.Sum()
		}
	}
	return digest.Of(binary)
}

var errOpaque = errors.New("the sections do not account for the file")

// A section is a part of a program. Its content is nil if it is all zeros, and so has no place in the file.
type section struct {
	name          string
	address, size uint64
	content       io.Reader
}

func (s section) describe(w io.Writer) error {
	_, _ = fmt.Fprintln(w, s.name, s.address, s.size)
	if s.content == nil {
		return nil
	}
	_, err := io.Copy(w, s.content)
	return err
}

// describeParts adds a program's sections, and then what follows their end: a network appended with cat, perhaps.
func describeParts(w io.Writer, file *bytes.Reader, sections []section, end uint64) error {
	for _, s := range slices.DeleteFunc(sections, isNotes) {
		if err := s.describe(w); err != nil {
			return err
		}
	}
	_, err := io.Copy(w, io.NewSectionReader(file, int64(end), max(0, file.Size()-int64(end))))
	return err
}

func describeELF(w io.Writer, file *bytes.Reader) error {
	f, err := elf.NewFile(file)
	if err != nil || len(f.Sections) == 0 || f.Class != elf.ELFCLASS64 {
		return errOpaque
	}
	var header [64]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return err
	}
	const tableOffset, entrySize = 0x28, 64
	end := f.ByteOrder.Uint64(header[tableOffset:]) + entrySize*uint64(len(f.Sections))
	_, _ = fmt.Fprintln(w, f.Machine, f.Entry)
	var sections []section
	for _, s := range f.Sections {
		var content io.Reader
		if s.Type != elf.SHT_NOBITS {
			content, end = s.Open(), max(end, s.Offset+s.FileSize)
		}
		sections = append(sections, section{s.Name, s.Addr, s.Size, content})
	}
	return describeParts(w, file, sections, end)
}

// isNotes reports whether a section only describes the program. Any unknown one
// counts, loaded or not, since a program can read its own file.
func isNotes(s section) bool {
	return slices.ContainsFunc(notesPrefixes, func(prefix string) bool { return strings.HasPrefix(s.name, prefix) })
}

var notesPrefixes = []string{
	".debug", ".zdebug", ".stab", ".gdb_index", ".gnu_debug", ".comment", ".symtab", ".strtab", ".shstrtab",
	".note.gnu.build-id", ".note.go.buildid", ".buildid", "__DWARF",
}

func describeMachO(w io.Writer, file *bytes.Reader) error {
	f, err := macho.NewFile(file)
	if err != nil {
		return err
	}
	// The UUID, the signature and the map of object files are in no section.
	libraries, _ := f.ImportedLibraries()
	symbols, _ := f.ImportedSymbols()
	_, _ = fmt.Fprintln(w, f.Cpu, libraries, symbols)
	var sections []section
	for _, s := range f.Sections {
		var content io.Reader
		if s.Offset != 0 {
			content = s.Open()
		}
		sections = append(sections, section{s.Seg + s.Name, s.Addr, s.Size, content})
	}
	var end uint64
	for _, load := range f.Loads {
		if segment, ok := load.(*macho.Segment); ok {
			end = max(end, segment.Offset+segment.Filesz)
		}
	}
	return describeParts(w, file, sections, end)
}

func describePE(w io.Writer, file *bytes.Reader) error {
	f, err := pe.NewFile(file)
	if err != nil || f.OptionalHeader == nil {
		return errOpaque
	}
	var end uint64
	if f.PointerToSymbolTable != 0 {
		const lengthField = 4
		end = uint64(f.PointerToSymbolTable) + uint64(f.NumberOfSymbols)*pe.COFFSymbolSize + lengthField + uint64(len(f.StringTable))
	}
	var sections []section
	for _, s := range f.Sections {
		var content io.Reader
		if s.Offset != 0 {
			content, end = s.Open(), max(end, uint64(s.Offset)+uint64(s.Size))
		}
		sections = append(sections, section{s.Name, uint64(s.VirtualAddress), uint64(s.VirtualSize), content})
	}
	return describeParts(w, file, sections, end)
}
