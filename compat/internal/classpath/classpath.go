// Package classpath finds classes as Java's class loader does: in folders, in
// jars, and in the libraries that a Spring Boot jar or a war holds.
package classpath

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rdelay/rdelay/compat/internal/classfile"
)

// The limits, each of which real programs stay far below.
const (
	maxClassFile = 8 << 20   // one class file, unpacked
	maxListing   = 64 << 20  // the lists of files of all jars and folders
	maxLibrary   = 256 << 20 // one compressed jar inside another, unpacked
	maxUnpacked  = 1 << 30   // all such jars; also all class files in a search for subclasses
	maxLoaded    = 128 << 20 // the classes kept in memory
)

// ErrMissing is wrapped by the error for a class that no entry has.
var ErrMissing = errors.New("not on the classpath")

// Path is an open classpath. It is safe for concurrent use.
type Path struct {
	files map[string]file // by class name

	opened   []*os.File
	spill    *os.File // holds the jars that had to be unpacked
	unpacked int64
	listed   int64

	mu     sync.Mutex
	loaded map[string]*classfile.Class
	size   int

	subtypes func() (map[string][]string, error)
}

// file is a file in a folder or a jar.
type file struct {
	container string // for errors
	name      string // inside the container, with slashes
	size      uint64
	opener
}

type opener interface{ Open() (io.ReadCloser, error) }

func (f file) String() string { return fmt.Sprintf("%.200q in %s", f.name, f.container) }

// Open reads the lists of files. Each entry is a jar, a folder, or a folder and
// "*" for the jars in it. Of two classes with one name the first counts.
func Open(entries ...string) (*Path, error) {
	p := &Path{files: make(map[string]file), loaded: make(map[string]*classfile.Class)}
	p.subtypes = sync.OnceValues(p.scan)
	for _, entry := range entries {
		if err := p.addEntry(entry); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	return p, nil
}

func (p *Path) addEntry(entry string) error {
	if filepath.Base(entry) == "*" {
		return p.addJarsIn(filepath.Dir(entry))
	}
	switch info, err := os.Stat(entry); {
	case err != nil:
		return err
	case info.IsDir():
		return p.addFolder(entry)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is neither a file nor a folder", entry)
	case filepath.Ext(entry) == ".class":
		return fmt.Errorf("%s is one class; give the folder in which its package starts", entry)
	}
	return p.addJarFile(entry, true)
}

// Close releases the files.
func (p *Path) Close() error {
	var err error
	for _, f := range p.opened {
		err = errors.Join(err, f.Close())
	}
	if p.spill != nil {
		_ = os.Remove(p.spill.Name()) // only Windows has not done so yet
	}
	return err
}

// Has reports whether a class is on the classpath.
func (p *Path) Has(name string) bool {
	_, ok := p.files[name]
	return ok
}

// Load returns the class that Class.getName calls name.
func (p *Path) Load(name string) (*classfile.Class, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.loaded[name]; c != nil {
		return c, nil
	}
	f, ok := p.files[name]
	if !ok {
		return nil, fmt.Errorf("the class %.200q is %w", name, ErrMissing)
	}
	var data bytes.Buffer
	if err := f.read(&data); err != nil {
		return nil, err
	}
	c, err := classfile.Parse(data.Bytes())
	switch {
	case err != nil:
		return nil, fmt.Errorf("%v: %w", f, err)
	case c.Name != name:
		return nil, fmt.Errorf("%v holds the class %.200q; a folder on the classpath is where packages start", f, c.Name)
	case p.size+c.Size > maxLoaded:
		return nil, fmt.Errorf("%v: the classes read so far take over %d MiB", f, maxLoaded>>20)
	}
	p.loaded[name], p.size = c, p.size+c.Size
	return c, nil
}

// Similar returns the first class that has the same simple name, or "".
func (p *Path) Similar(name string) (similar string) {
	simple := func(name string) string { return name[strings.LastIndexAny(name, "./$")+1:] }
	wanted := simple(strings.TrimSuffix(name, ".class"))
	for other := range p.files {
		if strings.EqualFold(simple(other), wanted) && (similar == "" || other < similar) {
			similar = other
		}
	}
	return similar
}

// read replaces the buffer's contents with the file's.
func (f file) read(into *bytes.Buffer) error {
	if f.size > maxClassFile {
		return fmt.Errorf("%v expands to %d bytes, over the limit of %d MiB", f, f.size, maxClassFile>>20)
	}
	into.Reset()
	into.Grow(int(f.size) + bytes.MinRead)
	return f.copyTo(into)
}

func (f file) copyTo(w io.Writer) error {
	r, err := f.Open()
	if err == nil {
		defer r.Close()
		// One byte more, so that package zip gets to the end and checks the size and the sum.
		_, err = io.Copy(w, io.LimitReader(r, int64(f.size)+1))
	}
	if err != nil {
		return fmt.Errorf("%v is damaged or unreadable: %w", f, err)
	}
	return nil
}
