//go:build unix

// Package buildcache keeps what tests download or compile in the user's cache
// directory, so that each thing is built once on a machine.
package buildcache

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Dir returns a directory named after the label and the contents of the input
// files, and has build fill it first if it is new. One build of a kind runs at a
// time on the machine, which also keeps Maven alone in its local repository.
func Dir(kind, label string, inputs []string, build func(out string) error) (string, error) {
	hash := sha256.New()
	for _, input := range inputs {
		content, err := os.ReadFile(input)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%d:%s", len(content), content)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	parent := filepath.Join(cache, "rdelay", kind)
	dir := filepath.Join(parent, fmt.Sprintf("%s-%.8x", label, hash.Sum(nil)))
	if exists(dir) {
		return dir, nil
	}

	lock, err := lockDir(parent)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if exists(dir) {
		return dir, nil
	}
	partial, err := os.MkdirTemp(parent, "partial")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := build(partial); err != nil {
		return "", err
	}
	return dir, os.Rename(partial, dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// lockDir creates dir and locks it until the returned file is closed.
func lockDir(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
