package classpath

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

type diskFile string

func (f diskFile) Open() (io.ReadCloser, error) { return os.Open(string(f)) }

// addFolder adds a folder of classes, which may be an unpacked jar or war.
func (p *Path) addFolder(folder string) error {
	var files []file
	tree := os.DirFS(folder)
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if p.listed += int64(entryCost + len(name)); p.listed > maxListing {
			return errListing
		}
		if ext := path.Ext(name); err != nil || ext != ".class" && ext != ".jar" && ext != ".MF" {
			return err
		}
		info, err := fs.Stat(tree, name)
		if err == nil && info.Mode().IsRegular() {
			files = append(files, file{folder, name, uint64(info.Size()), diskFile(filepath.Join(folder, name))})
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	return p.addFiles(files, true)
}

func (p *Path) addJarsIn(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), ".jar") && !isMacMetadata(entry.Name()) {
			if err := p.addEntry(filepath.Join(folder, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}
