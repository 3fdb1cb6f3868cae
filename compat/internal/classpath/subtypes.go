package classpath

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"github.com/rdelay/rdelay/compat/internal/classfile"
)

// Subtypes returns, sorted, the classes that extend or implement a class, however
// indirectly, apart from anonymous and local ones. The first call reads every class file.
func (p *Path) Subtypes(name string) ([]string, error) {
	direct, err := p.subtypes()
	if err != nil {
		return nil, err
	}
	found := make(map[string]bool)
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for _, sub := range direct[queue[0]] {
			if !found[sub] && sub != name {
				found[sub], queue = true, append(queue, sub)
			}
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

var unnamed = regexp.MustCompile(`\$\d`)

// scan returns the direct subtypes of each class.
func (p *Path) scan() (map[string][]string, error) {
	var names []string
	var size uint64
	for name, f := range p.files {
		if !unnamed.MatchString(name) {
			names, size = append(names, name), size+min(f.size, maxClassFile)
		}
	}
	if size > maxUnpacked {
		return nil, fmt.Errorf("the class files to search for subclasses expand to over %d MiB", maxUnpacked>>20)
	}
	slices.Sort(names)

	// Unpacking takes nearly all the time, so each core gets a share.
	index := subtypeIndex{direct: make(map[string][]string)}
	errs := make([]error, min(runtime.GOMAXPROCS(0), 8))
	var group sync.WaitGroup
	for n := range errs {
		share := names[n*len(names)/len(errs) : (n+1)*len(names)/len(errs)]
		group.Go(func() { errs[n] = index.add(p, share) })
	}
	group.Wait()
	return index.direct, cmp.Or(errs...)
}

type subtypeIndex struct {
	mu     sync.Mutex
	direct map[string][]string
	size   int
}

func (x *subtypeIndex) add(p *Path, names []string) error {
	var data bytes.Buffer
	var scanner classfile.Scanner
	for _, name := range names {
		f := p.files[name]
		if err := f.read(&data); err != nil {
			return err
		}
		c, err := scanner.Header(data.Bytes())
		if err == nil && c.Name == name && c.Super != nil { // Java cannot load a misplaced class
			err = x.record(c)
		}
		if err != nil {
			return fmt.Errorf("%v: %w", f, err)
		}
	}
	return nil
}

func (x *subtypeIndex) record(c *classfile.Class) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.size += c.Size; x.size > maxLoaded {
		return fmt.Errorf("the names of the classes' supertypes take over %d MiB", maxLoaded>>20)
	}
	for _, super := range append(c.Interfaces, c.Super) {
		x.direct[super.Name] = append(x.direct[super.Name], c.Name)
	}
	return nil
}
