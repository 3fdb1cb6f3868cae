package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// writeTemp returns the path of a new file that is whole and synced, or else leaves none.
func writeTemp(dir, pattern string, write func(io.Writer) error) (path string, err error) {
	file, err := os.CreateTemp(dir, pattern)
	if err != nil {
		return "", err
	}
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// replaceFile leaves no part of a file at the path, at any instant.
func replaceFile(path string, write func(io.Writer) error) error {
	written, err := writeTemp(filepath.Dir(path), filepath.Base(path)+".*", write)
	if err != nil {
		return err
	}
	if err := os.Rename(written, path); err != nil {
		return errors.Join(err, os.Remove(written))
	}
	return nil
}
