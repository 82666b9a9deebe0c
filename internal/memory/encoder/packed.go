package encoder

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"unsafe"

	"hearth/internal/memory/encoder/kernel"
)

// A packed file is a model as it lies in memory: named arrays, each after a header
// of its size and name and padded to the alignment, and then a CRC-32 of them all.
// Numbers are in the machine's own byte order.
const (
	// packedFormat changes whenever the same sources would give another file.
	packedFormat = "2"
	alignment    = 64
)

var errDamaged = errors.New("its checksum is wrong")

type element interface {
	byte | int8 | int32 | uint32 | float32 | kernel.Outlier
}

// cast views the memory of s as another type.
func cast[To, From element](s []From) []To {
	size := len(s) * int(unsafe.Sizeof(*new(From)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), size/int(unsafe.Sizeof(*new(To))))
}

func padding(size int) int { return -size & (alignment - 1) }

// packer writes a packed file. Its first error is returned by finish.
type packer struct {
	out *bufio.Writer
	sum uint32
}

func (p *packer) write(data []byte) {
	p.sum = crc32.Update(p.sum, crc32.IEEETable, data)
	_, _ = p.out.Write(data)
}

// array writes an array of size bytes, which fill must write.
func (p *packer) array(name string, size int, fill func()) {
	var header [alignment]byte
	binary.NativeEndian.PutUint64(header[:], uint64(size))
	copy(header[8:], name)
	p.write(header[:])
	fill()
	p.write(make([]byte, padding(size)))
}

func put[T element](p *packer, name string, values []T) {
	data := cast[byte](values)
	p.array(name, len(data), func() { p.write(data) })
}

func (p *packer) finish() error {
	p.write(binary.NativeEndian.AppendUint32(nil, p.sum))
	return p.out.Flush()
}

// verify checks a packed file. It reads instead of mapping, so that the many
// words that are never used do not become resident.
func verify(file io.ReaderAt, size int64) error {
	if size <= crc32.Size {
		return errDamaged
	}
	sum, stored := crc32.NewIEEE(), make([]byte, crc32.Size)
	if _, err := io.CopyBuffer(sum, io.NewSectionReader(file, 0, size-crc32.Size), make([]byte, 128<<10)); err != nil {
		return err
	}
	if _, err := file.ReadAt(stored, size-crc32.Size); err != nil {
		return err
	}
	if binary.NativeEndian.Uint32(stored) != sum.Sum32() {
		return errDamaged
	}
	return nil
}

// arrays are the contents of a packed file, by name.
type arrays map[string][]byte

// unpack lists the arrays of a verified file, without copying them.
func unpack(data []byte) arrays {
	all := arrays{}
	for len(data) >= alignment {
		size := int(binary.NativeEndian.Uint64(data))
		all[string(bytes.TrimRight(data[8:alignment], "\x00"))] = data[alignment:][:size]
		data = data[alignment+size+padding(size):]
	}
	return all
}
