package aoffiles

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/respgauge/respgauge/internal/aof"
)

// replay loads one file, and returns the offset at which its torn tail begins, or else its size.
// A transaction without its EXEC belongs to that tail. With an *aof.Hole, the offset is where the valid commands end.
func replay(file *io.SectionReader, loader Loader) (whole int64, err error) {
	if startsWithRDB(file) {
		if whole, err = loader.RDB(io.NewSectionReader(file, 0, file.Size())); err != nil {
			return 0, err
		}
	}
	if err := loader.Run([][]byte{[]byte("SELECT"), []byte("0")}); err != nil {
		return 0, err
	}
	isOpen := false
	var transaction [][][]byte
	for reader := aof.NewReader(file, whole, file.Size()); ; {
		record, err := reader.Next()
		if err != nil {
			hole, isHole := errors.AsType[*aof.Hole](err)
			if errors.Is(err, io.EOF) || isHole && hole.Torn {
				return whole, nil
			}
			return whole, err
		}
		switch {
		case len(record.Args) == 0:
		case is(record, "MULTI") && isOpen:
			return 0, fmt.Errorf("the transaction at offset %d has no EXEC", whole)
		case is(record, "MULTI"):
			isOpen = true
		case is(record, "DISCARD"):
			isOpen, transaction = false, nil
		case is(record, "EXEC"):
			for i := 0; i < len(transaction) && err == nil; i++ {
				err = loader.Run(transaction[i])
			}
			isOpen, transaction = false, nil
		case isOpen:
			transaction = append(transaction, cloneWords(record.Args))
		default:
			err = loader.Run(record.Args)
		}
		if err != nil {
			return 0, fmt.Errorf("offset %d: %w", whole, err)
		}
		if !isOpen {
			whole = record.End()
		}
	}
}

func startsWithRDB(file io.ReaderAt) bool {
	head := make([]byte, len("VALKEY"))
	_, _ = file.ReadAt(head, 0) // Reading the commands reports errors.
	return bytes.HasPrefix(head, []byte("REDIS")) || string(head) == "VALKEY"
}

func is(record *aof.Record, name string) bool {
	return len(record.Args) == 1 && bytes.EqualFold(record.Args[0], []byte(name))
}

func cloneWords(words [][]byte) [][]byte {
	cloned := make([][]byte, len(words))
	for i, word := range words {
		cloned[i] = bytes.Clone(word)
	}
	return cloned
}
