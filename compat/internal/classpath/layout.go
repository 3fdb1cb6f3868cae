package classpath

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Where Spring Boot and a war keep the program's classes, and its libraries.
var (
	classFolders   = []string{"BOOT-INF/classes/", "WEB-INF/classes/"}
	libraryFolders = []string{"BOOT-INF/lib", "WEB-INF/lib", "WEB-INF/lib-provided", "lib"}
)

var multiRelease = regexp.MustCompile(`(?im)^Multi-Release: true\r?$`)

// addFiles adds the classes of one jar or folder, and then those of its
// libraries. Java opens no library inside a library.
func (p *Path) addFiles(files []file, withLibraries bool) error {
	files = slices.DeleteFunc(files, func(f file) bool { return isMacMetadata(f.name) })
	versioned, err := isMultiRelease(files)
	if err != nil {
		return err
	}
	type candidate struct {
		file
		class   string
		release int
	}
	var candidates []candidate
	for _, f := range files {
		if class, release, ok := classIn(f.name); ok && (release == 0 || versioned) {
			candidates = append(candidates, candidate{f, class, release})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.release, a.release) })
	for _, c := range candidates {
		if !p.Has(c.class) {
			p.files[c.class] = c.file
		}
	}
	for _, f := range files {
		if withLibraries && path.Ext(f.name) == ".jar" && slices.Contains(libraryFolders, path.Dir(f.name)) {
			if err := p.addLibrary(f); err != nil {
				return err
			}
		}
	}
	return nil
}

// isMacMetadata is true of the "._Order.class" that macOS puts beside Order.class
// in an archive, or on another system's disk.
func isMacMetadata(name string) bool { return strings.HasPrefix(path.Base(name), "._") }

// classIn returns the class that a file is named after, and the Java release
// that it is for if it is one of several versions.
func classIn(name string) (class string, release int, ok bool) {
	if name, ok = strings.CutSuffix(name, ".class"); !ok {
		return "", 0, false
	}
	for _, folder := range classFolders {
		name = strings.TrimPrefix(name, folder)
	}
	if rest, isVersion := strings.CutPrefix(name, "META-INF/versions/"); isVersion {
		var number string
		number, name, _ = strings.Cut(rest, "/")
		release, _ = strconv.Atoi(number)
		ok = release > 0
	}
	return strings.ReplaceAll(name, "/", "."), release, ok
}

func isMultiRelease(files []file) (bool, error) {
	manifest := slices.IndexFunc(files, func(f file) bool { return f.name == "META-INF/MANIFEST.MF" })
	if manifest < 0 || !slices.ContainsFunc(files, func(f file) bool { return strings.HasPrefix(f.name, "META-INF/versions/") }) {
		return false, nil
	}
	// The main section comes first; a signed jar's digests follow it.
	const mainSection = 256 << 10
	f := files[manifest]
	f.size = min(f.size, mainSection)
	var text bytes.Buffer
	err := f.read(&text)
	return multiRelease.Match(text.Bytes()), err
}
