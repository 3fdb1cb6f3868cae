// Package codecs tests the Go codecs against Redisson's own. The folder peer has
// the Java side, and package corpus the values.
package codecs
