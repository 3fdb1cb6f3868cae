package classpath

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
)

var errListing = fmt.Errorf("the classpath's lists of files take over %d MiB", maxListing>>20)

// entryCost is about what a listed file takes in memory, beside its name.
const entryCost = 64

func (p *Path) addJarFile(name string, withLibraries bool) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	p.opened = append(p.opened, f)
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return p.addJar(name, io.NewSectionReader(f, 0, info.Size()), withLibraries)
}

func (p *Path) addJar(container string, data *io.SectionReader, withLibraries bool) error {
	metered := &meteredReader{ReaderAt: data, allowed: maxListing - p.listed}
	archive, err := zip.NewReader(metered, data.Size())
	switch {
	case errors.Is(err, errListing):
		return fmt.Errorf("%s: %w", container, errListing)
	case err != nil && !errors.Is(err, zip.ErrInsecurePath): // nothing is written under these names
		return fmt.Errorf("%s is cut short or not a jar: %w", container, err)
	}
	metered.done = true
	files := make([]file, len(archive.File))
	for i, f := range archive.File {
		p.listed += int64(entryCost + len(f.Name) + len(f.Extra) + len(f.Comment))
		files[i] = file{container, f.Name, f.UncompressedSize64, jarEntry{f, data}}
	}
	return p.addFiles(files, withLibraries)
}

// meteredReader stops package zip from reading a list of files of any length.
type meteredReader struct {
	io.ReaderAt

	allowed int64
	done    bool
}

func (r *meteredReader) ReadAt(b []byte, offset int64) (int, error) {
	if !r.done {
		if r.allowed -= int64(len(b)); r.allowed < 0 {
			return 0, errListing
		}
	}
	return r.ReaderAt.ReadAt(b, offset)
}

type jarEntry struct {
	*zip.File

	jar *io.SectionReader
}

// addLibrary reads a jar inside another in place if it is stored as it is, which
// Spring Boot sees to. A war's are compressed, and go to a temporary file.
func (p *Path) addLibrary(f file) error {
	switch source := f.opener.(type) {
	case diskFile:
		return p.addJarFile(string(source), false)
	case jarEntry:
		if source.Method == zip.Store {
			offset, err := source.DataOffset()
			if err != nil || f.size > uint64(source.jar.Size()) {
				return fmt.Errorf("%v is cut short or damaged", f)
			}
			return p.addJar(f.String(), io.NewSectionReader(source.jar, offset, int64(f.size)), false)
		}
	}
	data, err := p.unpack(f)
	if err != nil {
		return err
	}
	return p.addJar(f.String(), data, false)
}

func (p *Path) unpack(f file) (_ *io.SectionReader, err error) {
	switch {
	case f.size > maxLibrary:
		return nil, fmt.Errorf("%v expands to %d bytes, over the limit of %d MiB", f, f.size, maxLibrary>>20)
	case p.unpacked+int64(f.size) > maxUnpacked:
		return nil, fmt.Errorf("the libraries up to %v expand to over %d MiB", f, maxUnpacked>>20)
	case p.spill == nil:
		if p.spill, err = os.CreateTemp("", "rdelay-jars-"); err != nil {
			return nil, fmt.Errorf("unpack %v: %w", f, err)
		}
		p.opened = append(p.opened, p.spill)
		_ = os.Remove(p.spill.Name()) // so that a killed process leaves nothing; Close tries again
	}
	data := io.NewSectionReader(p.spill, p.unpacked, int64(f.size))
	p.unpacked += int64(f.size)
	return data, f.copyTo(p.spill)
}
