// Package releases checks that what each release stored still opens, whole. Its folder
// under testdata was written by that release's own code, with the program in testdata/write.
package releases
