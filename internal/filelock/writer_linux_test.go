package filelock

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWriterCountsNeitherReadersNorNamesakes(t *testing.T) {
	open := func(path string, flag int) {
		file, err := os.OpenFile(path, flag|os.O_CREATE, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { file.Close() })
	}
	path := filepath.Join(t.TempDir(), "log.aof")
	open(path, os.O_RDONLY)
	open(filepath.Join(t.TempDir(), "log.aof"), os.O_WRONLY)
	if found, pid := Writer(path); found != "" {
		t.Errorf("nobody writes to the file, but got process %d", pid)
	}
	open(path, os.O_WRONLY|os.O_APPEND)
	if found, pid := Writer(path); found != path || pid != os.Getpid() {
		t.Errorf("got %q in process %d; want this process", found, pid)
	}
}
