package compat

// VersionedClass is a struct, or an enum held as a string, whose Java class has
// changed while payloads of its earlier versions may still be waiting. The codecs
// for Kryo, Marshalling and Java serialization then read all versions into it.
// "rdelay gen --previous" writes the method; docs/changing-a-class.md has the steps.
type VersionedClass interface {
	Class
	JavaVersions() Versions
}

// Versions lists the earlier versions of a class.
type Versions struct {
	// Previous has a zero value of a type for each earlier release of the Java
	// program, newest first. It is the type itself for a release in which the class
	// was as it is now. The fields of these types use the current types of other classes.
	//
	// Fields of the same Java name are copied between the versions. An added field is
	// zero in an old payload, and a removed one is dropped. An integer may change its
	// size, and any field may become or cease to be a pointer. Other changes need an
	// [Upgrader].
	Previous []Class

	// Write is the version that Java's consumers run, and so the one that Encode
	// writes: the type itself, or one of Previous. If it is nil, Encode fails.
	Write Class
}

// Upgrader is an earlier version of T with fields that were renamed or have changed
// their type. Declare its methods in a file of your own, beside the generated one.
type Upgrader[T any] interface {
	// UpgradeJava completes current, to which the other fields have been copied.
	UpgradeJava(current *T) error
}

// Downgrader is the inverse of [Upgrader], for a version that Encode writes.
type Downgrader[T any] interface {
	// DowngradeJava completes its receiver, which must be a pointer.
	DowngradeJava(current *T) error
}

// Plausible is a type that can tell a real value from a misread one. Kryo writes no
// field names, so one payload can fit two versions and give different values. Decode
// then returns the one in which everything is plausible, and fails unless there is
// exactly one.
type Plausible interface {
	JavaPlausible() bool
}
