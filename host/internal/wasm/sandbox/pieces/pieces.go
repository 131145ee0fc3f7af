// Package pieces is the form in which a program is stored so that a run compiles only what it uses of it: rewritten,
// initialised, and cut into pieces (wasmfile.Split) in a zip archive.
//
// The engine runs such an archive without rewriting it, so it must come from this build.
package pieces

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// The places of the files in the archive. The pieces follow in order.
const (
	contentsFile = iota
	slotsFile
	memoryFile
	firstPiece
)

// Contents describes the program.
type Contents struct {
	// Sum is a digest of the pieces, for the keys of a cache.
	Sum        string `json:"sum"`
	MemorySize int    `json:"memory_size"`
	// Globals has the value of each mutable global after initialisation, by the name of its export.
	Globals map[string]uint64 `json:"globals"`
	// Needs lists, by a plugin's short name, the pieces that it usually runs besides the main one.
	Needs map[string][]int `json:"needs"`
}

// Write returns an archive, and fills in Sum and MemorySize. The same input always gives the same bytes.
func Write(contents Contents, split *wasmfile.Split, memory []byte) ([]byte, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	contents.Sum = fmt.Sprintf("%x", sha256.Sum256(bytes.Join(split.Pieces, nil)))
	contents.MemorySize = len(memory)
	packedMemory, err := packMemory(memory)
	if err != nil {
		return nil, err
	}
	described, err := json.Marshal(contents)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	add := func(name string, content []byte) {
		file, failure := w.CreateHeader(&zip.FileHeader{Name: name})
		if failure == nil {
			_, failure = file.Write(content)
		}
		err = errors.Join(err, failure)
	}
	slots, _ := binary.Append(nil, binary.LittleEndian, split.PieceOfSlot) // Numbers can always be encoded.
	add("contents.json", described)
	add("slots", slots)
	add("memory.s2", packedMemory)
	for index, piece := range split.Pieces {
		add(strconv.Itoa(index)+".wasm.zst", encoder.EncodeAll(piece, nil))
	}
	err = errors.Join(err, w.Close())
	return archive.Bytes(), err
}

// memoryBlock is small enough to stay in a processor's cache on its way to the image.
const memoryBlock = 256 << 10

// packMemory uses S2, which unpacks several times as fast as zstd, since every run does that.
func packMemory(memory []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := s2.NewWriter(&packed, s2.WriterBestCompression(), s2.WriterBlockSize(memoryBlock), s2.WriterConcurrency(1))
	err := errors.Join(w.EncodeBuffer(memory), w.Close())
	return packed.Bytes(), err
}

// Archive is a stored program. It is safe for concurrent use.
type Archive struct {
	Contents
	files  []*zip.File
	slots  []byte
	memory *io.SectionReader
}

// Open unpacks neither code nor memory.
func Open(file wasmfile.Source) (*Archive, error) {
	r, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, err
	}
	if len(r.File) <= firstPiece {
		return nil, errors.New("the archive has no pieces")
	}
	offset, err := r.File[memoryFile].DataOffset()
	if err != nil {
		return nil, err
	}
	a := &Archive{files: r.File, memory: io.NewSectionReader(file, offset, int64(r.File[memoryFile].CompressedSize64))}
	described, err := a.read(contentsFile)
	if err != nil {
		return nil, err
	}
	if a.slots, err = a.read(slotsFile); err != nil {
		return nil, err
	}
	return a, json.Unmarshal(described, &a.Contents)
}

func (a *Archive) read(place int) ([]byte, error) {
	file, err := a.files[place].Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := make([]byte, a.files[place].UncompressedSize64)
	_, err = io.ReadFull(file, content)
	return content, err
}

// Count returns the number of pieces. The main one has the index 0.
func (a *Archive) Count() int { return len(a.files) - firstPiece }

var decoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil) })

// Piece returns a Wasm file.
func (a *Archive) Piece(index int) ([]byte, error) {
	frame, err := a.read(firstPiece + index)
	if err != nil {
		return nil, err
	}
	d, err := decoder()
	if err != nil {
		return nil, err
	}
	return d.DecodeAll(frame, nil)
}

// PieceOf returns the piece that fills a slot of the table, or 0 if none does but the main one.
func (a *Archive) PieceOf(slot uint32) int {
	if int(slot) >= len(a.slots)/2 {
		return 0
	}
	return int(binary.LittleEndian.Uint16(a.slots[2*slot:]))
}

// Memory reads the memory as initialisation left it.
func (a *Archive) Memory() io.Reader {
	return s2.NewReader(io.NewSectionReader(a.memory, 0, a.memory.Size()), s2.ReaderMaxBlockSize(memoryBlock))
}
