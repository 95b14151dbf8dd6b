package store

// This file is the format of a pack, which holds many small files of the store in one:
//
//	"KMP" and the version
//	the files, as they would lie on disk
//	for each: its folder (0 objects, 1 shards), its digest or key, and its size in 32 bits
//	the number of files in 32 bits, and the digest of the list before it
//
// Numbers are little-endian.

import (
	"encoding/binary"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

const (
	packMagic   = "KMP\x01"
	digestSize  = len(digest.Digest{})
	rowSize     = 1 + digestSize + 4
	trailerSize = 4 + digestSize
)

var packedFolders = []string{Objects, Shards}

// A packedID is the name of a file that a pack can hold.
type packedID struct {
	folder byte
	id     digest.Digest
}

func packedIDOf(name string) (packedID, bool) {
	folder, _, _ := strings.Cut(name, "/")
	at := slices.Index(packedFolders, folder)
	if at < 0 {
		return packedID{}, false
	}
	id, err := digest.Parse(path.Base(name))
	return packedID{byte(at), id}, err == nil
}

func (p packedID) name() string { return Name(packedFolders[p.folder], p.id) }

// A packEntry is where a file lies in a pack.
type packEntry struct {
	packedID
	offset, size int64
}

// A packWriter gathers a pack in memory.
type packWriter struct{ body, list []byte }

func (w *packWriter) add(id packedID, encoded []byte) {
	w.body = append(w.body, encoded...)
	w.list = binary.LittleEndian.AppendUint32(append(append(w.list, id.folder), id.id[:]...), uint32(len(encoded)))
}

func (w *packWriter) chunks() [][]byte {
	sum := digest.Of(w.list)
	return [][]byte{[]byte(packMagic), w.body, w.list, binary.LittleEndian.AppendUint32(nil, uint32(len(w.list)/rowSize)), sum[:]}
}

// readPackList returns nothing for a pack that is damaged, or of a later version.
func readPackList(file *os.File) (entries []packEntry, size int64) {
	info, err := file.Stat()
	if err != nil {
		return nil, 0
	}
	size = info.Size()
	magic, trailer := make([]byte, len(packMagic)), make([]byte, trailerSize)
	if !readAt(file, magic, 0) || string(magic) != packMagic || !readAt(file, trailer, size-int64(trailerSize)) {
		return nil, size
	}
	listSize := int64(binary.LittleEndian.Uint32(trailer)) * int64(rowSize)
	if listSize > size {
		return nil, size
	}
	list := make([]byte, listSize)
	if !readAt(file, list, size-int64(trailerSize)-listSize) || digest.Of(list) != digest.Digest(trailer[4:]) {
		return nil, size
	}
	offset := int64(len(packMagic))
	for row := range slices.Chunk(list, rowSize) {
		entry := packEntry{packedID{row[0], digest.Digest(row[1:])}, offset, int64(binary.LittleEndian.Uint32(row[1+digestSize:]))}
		offset += entry.size
		if int(entry.folder) < len(packedFolders) && offset <= size {
			entries = append(entries, entry)
		}
	}
	return entries, size
}

func readAt(file io.ReaderAt, buffer []byte, offset int64) bool {
	n, _ := file.ReadAt(buffer, offset)
	return n == len(buffer)
}
