//go:build unix

// Command prepare fills the cache with the jars of every Redisson release under test,
// so that the downloads do not count against a test's time limit.
package main

import (
	"log"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
)

func main() {
	for _, release := range append(javapeer.Releases(), javapeer.Redisson3_19, javapeer.Redisson3_24, javapeer.Redisson4_3) {
		if _, err := javapeer.FetchJars(release); err != nil {
			log.Fatalf("cannot get Redisson %s from Maven Central: %v", release, err)
		}
	}
}
