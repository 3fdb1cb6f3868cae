// Package shop is a small Java program's classes, as a jar and as the structs
// that "rdelay gen" writes from it. Tests that have no JDK read the jar.
//
// After a change in testdata/java, rebuild both:
//
//	go test -tags integration ./integration/gen -run TestShopJarIsCurrent -update
//	go generate ./internal/testbed/shop
package shop

import (
	"archive/zip"
	"bytes"
	_ "embed" // for the jar
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

//go:generate go run ../../../cmd/rdelay gen --classpath testdata/shop.jar --output structs.go --subclasses com.shop.Order com.shop.User com.shop.Event com.shop.Catalog

//go:embed testdata/shop.jar
var jar []byte

// Files are the contents of a jar, by name.
type Files map[string][]byte

// Classes returns the files of the program's jar.
func Classes() Files {
	archive := te.Must(zip.NewReader(bytes.NewReader(jar), int64(len(jar))))
	files := make(Files)
	for _, f := range archive.File {
		files[f.Name] = te.Must(fs.ReadFile(archive, f.Name))
	}
	return files
}

// Zip returns the files as a jar, with the method zip.Store or zip.Deflate.
func (f Files) Zip(method uint16) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		te.Must(te.Must(archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})).Write(f[name]))
	}
	te.Must(0, archive.Close())
	return data.Bytes()
}

// Jar writes the files to a temporary jar, and returns its path.
func (f Files) Jar(tb testing.TB) string { return Save(tb, f.Zip(zip.Deflate)) }

// Save writes data to a temporary file named app.jar, and returns its path.
func Save(tb testing.TB, data []byte) string {
	path := filepath.Join(tb.TempDir(), "app.jar")
	te.OK(tb, os.WriteFile(path, data, 0o644))
	return path
}

// Replace changes a text in a class file's pool of constants, such as a field's name.
func (f Files) Replace(file, from, to string) Files {
	constant := func(text string) []byte { return append([]byte{1, byte(len(text) >> 8), byte(len(text))}, text...) }
	if !bytes.Contains(f[file], constant(from)) {
		panic(file + " has no constant " + from)
	}
	f[file] = bytes.Replace(f[file], constant(from), constant(to), 1)
	return f
}
