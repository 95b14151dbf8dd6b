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

func describeSection(w io.Writer, name string, address, size uint64, content io.Reader) error {
	_, _ = fmt.Fprintln(w, name, address, size)
	if content == nil {
		return nil
	}
	_, err := io.Copy(w, content)
	return err
}

// describeTail adds what follows a program's own parts: a network appended with cat, perhaps.
func describeTail(w io.Writer, file *bytes.Reader, end uint64) error {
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
	for _, s := range f.Sections {
		var content io.Reader
		if s.Type != elf.SHT_NOBITS {
			content, end = s.Open(), max(end, s.Offset+s.FileSize)
		}
		if isNotes(s.Name) {
			continue
		}
		if err := describeSection(w, s.Name, s.Addr, s.Size, content); err != nil {
			return err
		}
	}
	return describeTail(w, file, end)
}

// isNotes reports whether a section only describes the program. Any unknown one
// counts, loaded or not, since a program can read its own file.
func isNotes(section string) bool {
	for _, prefix := range []string{
		".debug", ".zdebug", ".stab", ".gdb_index", ".gnu_debug", ".comment", ".symtab", ".strtab", ".shstrtab",
		".note.gnu.build-id", ".note.go.buildid", ".buildid",
	} {
		if strings.HasPrefix(section, prefix) {
			return true
		}
	}
	return false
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
	for _, s := range f.Sections {
		var content io.Reader
		if s.Offset != 0 { // a section of zeros has no place in the file
			content = s.Open()
		}
		if s.Seg == "__DWARF" {
			continue
		}
		if err := describeSection(w, s.Seg+s.Name, s.Addr, s.Size, content); err != nil {
			return err
		}
	}
	var end uint64
	for _, load := range f.Loads {
		if segment, ok := load.(*macho.Segment); ok {
			end = max(end, segment.Offset+segment.Filesz)
		}
	}
	return describeTail(w, file, end)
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
	for _, s := range f.Sections {
		var content io.Reader
		if s.Offset != 0 {
			content, end = s.Open(), max(end, uint64(s.Offset)+uint64(s.Size))
		}
		if isNotes(s.Name) {
			continue
		}
		if err := describeSection(w, s.Name, uint64(s.VirtualAddress), uint64(s.VirtualSize), content); err != nil {
			return err
		}
	}
	return describeTail(w, file, end)
}
