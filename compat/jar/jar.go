package jar

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/structgen"
)

// Classpath is the classes of a Java program. It is safe for concurrent use.
type Classpath struct{ loader *javaclass.Loader }

// Open returns the classes in the given places, each of which is one of these:
//
//   - a jar;
//   - a Spring Boot jar or a war, with the libraries inside it;
//   - a folder of classes, such as target/classes;
//   - a folder and a star, such as lib/*, for all the jars in that folder.
//
// As in Java, the first class of a name hides the others. A multi-release jar
// gives its classes for the latest release of Java.
func Open(paths ...string) (*Classpath, error) {
	if len(paths) == 0 || slices.Contains(paths, "") {
		return nil, errors.New("jar: the classpath is empty, or has an empty entry")
	}
	path, err := classpath.Open(paths...)
	if err != nil {
		return nil, fmt.Errorf("jar: %w", err)
	}
	return &Classpath{&javaclass.Loader{Path: path}}, nil
}

// Close closes the files.
func (c *Classpath) Close() error {
	if err := c.check(); err != nil {
		return err
	}
	return c.loader.Path.Close()
}

func (c *Classpath) check() error {
	if c == nil || c.loader == nil {
		return errors.New("jar: the classpath was not made by Open")
	}
	return nil
}

// Option changes what [Classpath.Generate] writes.
type Option struct{ apply func(*structgen.Options) }

// WithSubclasses adds every class on the classpath that extends or implements
// a named class, or the class of a field. A class Event with subclasses also
// gets an interface AnyEvent, and the list EventClasses for a codec's
// WithClasses. For a Java interface Event, the Go interface is Event.
//
// Without it, a field of an abstract class or an interface is an any, which
// can hold the named classes.
func WithSubclasses() Option {
	return Option{func(o *structgen.Options) { o.Subclasses = true }}
}

// WithNullAsZero writes string, time.Time and []int64 rather than *string,
// *time.Time and []*int64. They are easier to use, but lose Java's null: a null
// String comes back to Java as "". A Long field stays a pointer, since that is
// what tells it from a long.
func WithNullAsZero() Option {
	return Option{func(o *structgen.Options) { o.NullAsZero = true }}
}

// Without leaves out fields, named like "com.shop.Order.locale", and subclasses.
// Only Jackson and MessagePack can skip a field, so the other codecs refuse a
// struct that lacks one.
func Without(names ...string) Option {
	return Option{func(o *structgen.Options) { o.Omit = append(o.Omit, names...) }}
}

// WithPrevious adds the classes of the Java program's earlier releases, newest first.
// Each class that has changed since gets a type such as OrderPrevious, and the codecs
// then read both versions; see compat.VersionedClass.
func WithPrevious(releases ...*Classpath) Option {
	return Option{func(o *structgen.Options) {
		for _, release := range releases {
			o.Previous = append(o.Previous, release.loaderOrEmpty())
		}
	}}
}

// WithWriteVersion says which release Java's consumers run, and so which version of
// a changed class Go writes: 0 is the current one, and 1 the first of [WithPrevious].
// Without it, such a class can only be decoded.
func WithWriteVersion(version int) Option {
	return Option{func(o *structgen.Options) { o.WriteVersion = &version }}
}

// Generate returns a formatted Go file of package pkg. It has a type for each of
// the classes, named like "com.shop.Order", and for every class that their fields
// and superclasses reach. The same classes always give the same file.
//
// If a class is missing, or no codec can carry it, the error names it and the
// fields that lead to it. A class that only some codecs can carry gets a
// JavaUnsupported method, by which the others refuse it.
func (c *Classpath) Generate(pkg string, classes []string, opts ...Option) ([]byte, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	source, err := structgen.Generate(c.loader, generatorOptions(pkg, classes, opts))
	if err != nil {
		return nil, fmt.Errorf("jar: %w", err)
	}
	return source, nil
}

func generatorOptions(pkg string, classes []string, opts []Option) structgen.Options {
	options := structgen.Options{Package: pkg, Classes: classes}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&options)
		}
	}
	return options
}
