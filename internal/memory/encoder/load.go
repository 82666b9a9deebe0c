package encoder

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/blevesearch/mmap-go"
	"github.com/gofrs/flock"
)

// load returns the model's packed file, making it if it is missing or damaged.
func load(m Model, dir string) (data []byte, release func() error, err error) {
	path := m.packedPath(dir)
	if mapping, err := mapPacked(path); err == nil {
		return mapping, mapping.Unmap, nil
	} else if errors.Is(err, errDamaged) {
		_ = os.Remove(path) // so that Fetch brings back the sources, if they are gone
	}

	tokenizer, err := m.openSource(dir, m.tokenizer)
	if err != nil {
		return nil, nil, err
	}
	defer tokenizer.Close()
	tokenizerJSON, err := io.ReadAll(tokenizer)
	if err != nil {
		return nil, nil, err
	}
	weights, err := m.openSource(dir, m.weights)
	if err != nil {
		return nil, nil, err
	}
	defer weights.Close()
	write := func(out io.Writer) error { return convert(out, m, tokenizerJSON, weights) }

	if mapping, err := savePacked(path, write); err == nil {
		return mapping, mapping.Unmap, nil
	}
	// The folder is read-only or full, so this process keeps a copy of its own.
	private := bytes.NewBuffer(make([]byte, 0, m.weights.size/4+m.weights.size/50))
	err = write(private)
	return private.Bytes(), func() error { return nil }, err
}

// openSource checks a published file, which a person may have put there.
func (m Model) openSource(dir string, s source) (*os.File, error) {
	path := m.path(dir, s.name)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; let Hearth download it, or save it there from the model's page on Hugging Face", err)
	}
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	_, err = io.Copy(digest, io.NewSectionReader(file, 0, s.size+1))
	if err == nil && hex.EncodeToString(digest.Sum(nil)) != s.sha256 {
		err = fmt.Errorf("%s is damaged, altered or another version (it should have %d bytes and SHA-256 %s); delete it so that it is downloaded again", path, s.size, s.sha256)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func mapPacked(path string) (mmap.MMap, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if err := verify(file, info.Size()); err != nil {
		return nil, err
	}
	return mmap.Map(file, mmap.RDONLY, 0)
}

// savePacked writes the file, unless another process just has, and maps it. It
// does not sync: a file that a power cut spoils fails its checksum and is made again.
func savePacked(path string, write func(io.Writer) error) (mmap.MMap, error) {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	if mapping, err := mapPacked(path); err == nil {
		return mapping, nil
	}
	file, err := os.Create(path + ".part")
	if err != nil {
		return nil, err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return nil, err
	}
	return mapPacked(path)
}
