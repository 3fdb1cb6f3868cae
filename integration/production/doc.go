// Package production tests the library on every supported server and topology,
// and through the faults that docs/operations.md lists. Its tests need the
// integration build tag; with -v, each logs what it counted.
package production
