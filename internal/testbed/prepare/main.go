//go:build unix

// Command prepare fills the cache with the jars of every Redisson release under test and
// with rdelay's first release, so that neither counts against a test's time limit.
package main

import (
	"log"

	"github.com/rdelay/rdelay/internal/testbed/firstrelease"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
)

func main() {
	if _, err := firstrelease.Build(); err != nil {
		log.Fatalf("cannot build the first release: %v", err)
	}
	for _, release := range append(javapeer.Releases(), javapeer.Redisson4_3) {
		if _, err := javapeer.FetchJars(release); err != nil {
			log.Fatalf("cannot get Redisson %s from Maven Central: %v", release, err)
		}
	}
}
