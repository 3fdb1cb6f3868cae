// Package redisserver runs real Redis and Valkey servers for tests and
// benchmarks, on Unix systems.
//
// Each server listens on loopback only, keeps its data in a temporary
// directory, and is killed on cleanup. Whatever goes wrong ends the test through
// Fatalf, so call this package from the test's own goroutine.
package redisserver
