package codectest

import (
	"testing"

	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/internal/testbed/shop"
)

// Loader returns a loader of the files, such as those of shop.Classes. A test makes
// another class from one of those with Files.Replace, and so needs no JDK.
func Loader(t *testing.T, files shop.Files) *javaclass.Loader {
	t.Helper()
	path, err := classpath.Open(files.Jar(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = path.Close() })
	return &javaclass.Loader{Path: path}
}

// WithKotlinEnum returns the shop's classes, with the body of Priority.HIGH named as
// Kotlin's compiler names it.
func WithKotlinEnum() shop.Files {
	const enum, java, kotlin = "com/shop/Catalog$Priority", "com/shop/Catalog$Priority$1", "com/shop/Catalog$Priority$HIGH"
	files := shop.Classes().Replace(enum+".class", java, kotlin).Replace(java+".class", java, kotlin)
	files[kotlin+".class"] = files[java+".class"]
	delete(files, java+".class")
	return files
}
