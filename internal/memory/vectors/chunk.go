package vectors

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/blevesearch/mmap-go"

	"hearth/internal/memory/candidate"
	"hearth/internal/memory/encoder/kernel"
)

const (
	// Raise version when the layout, or what is embedded of a memory, changes.
	version   = 1
	labelFile = "model.json"
	chunkRows = 8192
	headSize  = int(unsafe.Sizeof(head{}))
	// everyone is the person of a shared row.
	everyone = 1
)

// label says what the files of a folder hold.
type label struct {
	Version    int
	Model      string
	Dimensions int
}

func readLabel(dir string) (l label, err error) {
	data, err := os.ReadFile(filepath.Join(dir, labelFile))
	if err == nil {
		err = json.Unmarshal(data, &l)
	}
	if err != nil || l.Version != version || l.Dimensions <= 0 {
		return label{}, errors.Join(err, errors.New("no vectors of this version"))
	}
	return l, nil
}

func (l label) write(dir string) error {
	data, err := json.Marshal(l)
	return errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, labelFile), data, 0o600))
}

// head describes a row. That of a removed one has only its id and sum.
type head struct {
	id     int64
	person uint64 // as a hash
	candidate.Traits
	scale float32
	sum   uint32 // a CRC-32 of the rest of the head, the signs and the values
}

// quantized is a vector in 8 bits a number, and in one.
type quantized struct {
	signs  []uint64
	values []int8
	scale  float32
}

func signWords(dimensions int) int { return (dimensions + 63) / 64 }

func quantize(vector []float32) quantized {
	q := quantized{signs: make([]uint64, signWords(len(vector))), values: make([]int8, len(vector))}
	var some bool
	for i, x := range vector {
		if some = some || x != 0; x > 0 {
			q.signs[i/64] |= 1 << (i % 64)
		}
	}
	if some {
		q.scale = kernel.Quantize(q.values, vector)
	}
	return q
}

// chunk is a sparse file of fixed size: the heads of its rows, then their signs, then
// their values, so that a scan reads only the first two. It is written through
// the file and not the mapping, so that a full disk is an error and no crash.
type chunk struct {
	file    *os.File
	mapping mmap.MMap
	widths  [3]int // the bytes that a row takes in each part

	heads  []head
	signs  []uint64
	values []int8
}

func openChunk(path string, dimensions int, create bool) (*chunk, error) {
	flags := os.O_RDWR
	if create {
		flags |= os.O_CREATE | os.O_TRUNC
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	c := &chunk{file: file, widths: [3]int{headSize, 8 * signWords(dimensions), dimensions}}
	size := c.offset(2, chunkRows)
	if info, statErr := file.Stat(); statErr != nil || info.Size() != size {
		err = file.Truncate(size)
	}
	if err == nil {
		c.mapping, err = mmap.Map(file, mmap.RDONLY, 0)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	c.heads = unsafe.Slice((*head)(unsafe.Pointer(&c.mapping[0])), chunkRows)
	c.signs = unsafe.Slice((*uint64)(unsafe.Pointer(&c.mapping[c.offset(1, 0)])), chunkRows*signWords(dimensions))
	c.values = unsafe.Slice((*int8)(unsafe.Pointer(&c.mapping[c.offset(2, 0)])), chunkRows*dimensions)
	return c, nil
}

func (c *chunk) close() error { return errors.Join(c.mapping.Unmap(), c.file.Close()) }

// offset returns where a row lies in one of the three parts.
func (c *chunk) offset(part, row int) int64 {
	offset := row * c.widths[part]
	for _, width := range c.widths[:part] {
		offset += chunkRows * width
	}
	return int64(offset)
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

func checksum(parts [3][]byte) uint32 {
	sum := crc32.ChecksumIEEE(parts[0][:headSize-crc32.Size])
	return crc32.Update(crc32.Update(sum, crc32.IEEETable, parts[1]), crc32.IEEETable, parts[2])
}

func (c *chunk) write(row int, h head, q quantized) error {
	h.scale = q.scale
	heads := []head{h}
	parts := [3][]byte{bytesOf(heads), bytesOf(q.signs), bytesOf(q.values)}
	heads[0].sum = checksum(parts)
	for i, data := range parts {
		if _, err := c.file.WriteAt(data, c.offset(i, row)); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunk) reader(part, from int) io.Reader {
	return io.NewSectionReader(c.file, c.offset(part, from), int64((chunkRows-from)*c.widths[part]))
}

// sound yields the heads of the rows up to the first that is unwritten or
// damaged. It reads the file and not the mapping, which would make every page resident.
func (c *chunk) sound() iter.Seq[head] {
	return func(yield func(head) bool) {
		heads := make([]head, 1)
		parts := [3][]byte{bytesOf(heads), make([]byte, c.widths[1]), make([]byte, c.widths[2])}
		var readers [3]io.Reader
		for i := range readers {
			readers[i] = bufio.NewReaderSize(c.reader(i, 0), 32<<10)
		}
		for {
			for i, r := range readers {
				if _, err := io.ReadFull(r, parts[i]); err != nil {
					return
				}
			}
			if h := heads[0]; h.id == 0 || h.sum != checksum(parts) || !yield(h) {
				return
			}
		}
	}
}

// wipeFrom zeroes what a crash left from a row on, as a removal would not find it. Holes stay holes.
func (c *chunk) wipeFrom(row int) error {
	block, zeros := make([]byte, 32<<10), make([]byte, 32<<10)
	for part := range c.widths {
		for r, at := c.reader(part, row), c.offset(part, row); ; at += int64(len(block)) {
			n, err := r.Read(block)
			if !bytes.Equal(block[:n], zeros[:n]) {
				_, err = c.file.WriteAt(zeros[:n], at)
			}
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}
