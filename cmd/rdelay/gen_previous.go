package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat/jar"
)

// versionOptions reads --previous and --write. The caller must call closeAll, even after an error.
func (f genFlags) versionOptions() (options []jar.Option, closeAll func(), err error) {
	var releases []*jar.Classpath
	closeAll = func() {
		for _, release := range releases {
			release.Close()
		}
	}
	versions := []string{"current"}
	for i, list := range f.previous {
		release, err := openClasspath([]string{list})
		if err != nil {
			return nil, closeAll, err
		}
		if releases, versions = append(releases, release), append(versions, "previous"); i > 0 {
			versions[i+1] += strconv.Itoa(i + 1)
		}
	}
	options = []jar.Option{jar.WithPrevious(releases...)}
	switch version := slices.Index(versions, f.write); {
	case version >= 0:
		options = append(options, jar.WithWriteVersion(version))
	case f.write != "":
		return nil, closeAll, badInput("--write %.40q is not among the versions that the flags give: %s", f.write, strings.Join(versions, ", "))
	}
	return options, closeAll, nil
}
