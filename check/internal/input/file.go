// Package input turns what people have (a file of any name, a backup, a pipe, a directory) into
// sources of a known kind whose bytes can be read at any offset.
package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

var (
	gzipMagic = []byte{0x1f, 0x8b, 0x08}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// File is the content of one input, decompressed and read-only. ReadAt is safe for concurrent use.
type File struct {
	*io.SectionReader
	// Path is what the user calls the file.
	Path string
	// Name is the name of a repaired copy: the last element of Path without ".gz" or ".zst".
	Name string
	// Mode holds the permissions for a repaired copy.
	Mode fs.FileMode
	// Compression is "gzip", "zstd" or empty.
	Compression string
	// Broken is why decompression stopped early or failed its checksum. The content is what came out until then.
	Broken error

	release func() error
}

// FromBytes returns a File over data, taken as it is.
func FromBytes(path string, data []byte) *File {
	return newFile(path, bytes.NewReader(data), int64(len(data)), func() error { return nil })
}

func newFile(path string, content io.ReaderAt, size int64, release func() error) *File {
	return &File{
		SectionReader: io.NewSectionReader(content, 0, size),
		Path:          path,
		Name:          filepath.Base(path),
		Mode:          0o600,
		release:       release,
	}
}

// Open opens the file at path. A compressed file or a pipe goes through [Spool].
func Open(ctx context.Context, path string) (*File, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := handle.Stat()
	if err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	file := newFile(path, handle, info.Size(), handle.Close)
	if !info.Mode().IsRegular() || compressionOf(file.Head(len(zstdMagic))) != "" {
		defer handle.Close()
		if file, err = Spool(ctx, path, handle); err != nil {
			return nil, err
		}
	}
	if info.Mode().IsRegular() {
		file.Mode = info.Mode().Perm()
	}
	return file, nil
}

// Close releases the file.
func (f *File) Close() error {
	return f.release()
}

// Until returns a reader of the file whose reads fail once ctx has ended.
func (f *File) Until(ctx context.Context) io.ReaderAt {
	return cancellable{ctx, f}
}

type cancellable struct {
	ctx  context.Context
	file io.ReaderAt
}

func (c cancellable) ReadAt(p []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.file.ReadAt(p, offset)
}

// Head returns the first n bytes, or as many as can be read.
func (f *File) Head(n int) []byte {
	return f.peek(0, n)
}

// Tail returns the last n bytes, or as many as can be read.
func (f *File) Tail(n int) []byte {
	return f.peek(max(0, f.Size()-int64(n)), n)
}

func (f *File) peek(offset int64, n int) []byte {
	data := make([]byte, n)
	n, _ = f.ReadAt(data, offset) // The pass that reads the whole file reports errors.
	return data[:n]
}

func compressionOf(head []byte) string {
	switch {
	case bytes.HasPrefix(head, gzipMagic):
		return "gzip"
	case bytes.HasPrefix(head, zstdMagic):
		return "zstd"
	}
	return ""
}

// Spool copies stream, decompressed, to a private temporary file: finding where damage ends takes more than one pass.
func Spool(ctx context.Context, path string, stream io.Reader) (*File, error) {
	spool, err := os.CreateTemp("", "respgauge-*")
	if err != nil {
		return nil, fmt.Errorf("no place for a working copy of %s (set TMPDIR): %w", path, err)
	}
	release := spool.Close
	// Unlinking now leaves nothing behind after a kill. Windows refuses while the file is open.
	if os.Remove(spool.Name()) != nil {
		release = func() error { return errors.Join(spool.Close(), os.Remove(spool.Name())) }
	}

	source := &watchedReader{ctx: ctx, stream: stream}
	buffered := bufio.NewReaderSize(source, 256<<10)
	head, _ := buffered.Peek(len(zstdMagic)) // source keeps the error.
	compression := compressionOf(head)
	size, err := decompress(spool, buffered, compression)
	var writeFailure *fs.PathError
	switch {
	case source.err != nil:
		return nil, errors.Join(fmt.Errorf("reading %s: %w", path, source.err), release())
	case errors.As(err, &writeFailure):
		return nil, errors.Join(fmt.Errorf("no room for a working copy of %s (set TMPDIR): %w", path, err), release())
	}

	file := newFile(path, spool, size, release)
	file.Compression = compression
	file.Broken = err
	if compression != "" {
		file.Name = WithoutCompressionSuffix(file.Name)
	}
	return file, nil
}

// WithoutCompressionSuffix returns the name that a backup had before it was compressed.
func WithoutCompressionSuffix(name string) string {
	switch suffix := filepath.Ext(name); strings.ToLower(suffix) {
	case ".gz", ".gzip", ".zst", ".zstd":
		if name != suffix {
			return strings.TrimSuffix(name, suffix)
		}
	}
	return name
}

func decompress(to io.Writer, from io.Reader, compression string) (int64, error) {
	switch compression {
	case "gzip":
		plain, err := gzip.NewReader(from)
		if err != nil {
			return 0, err
		}
		return io.Copy(to, plain)
	case "zstd":
		plain, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return 0, err
		}
		defer plain.Close()
		return io.Copy(to, plain)
	}
	return io.Copy(to, from)
}

// watchedReader stops on cancellation, and keeps a failure to read apart from a failure to decompress.
type watchedReader struct {
	ctx    context.Context
	stream io.Reader
	err    error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.err != nil {
		return 0, w.err
	}
	n, err := w.stream.Read(p)
	if !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}
