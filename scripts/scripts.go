// Package scripts holds the Lua that rdelay runs on Redis, for review, for
// allow-lists and for loading ahead of time. The set of scripts and their
// arguments are not an interface: they change between releases.
//
// Each script is one file, headed by its arguments and results. A line
// "--#include name" stands for lib/name.lua, which appears at most once.
//
// Files name their keys, as in KEYS.timeout, so any two includes can meet in one
// script. Assembly turns each name into KEYS[n], and lists the names in order on
// the script's first line. It also writes out each numeric constant, whose name is in
// capitals, where it is used.
//
// Every script follows four rules:
//
//   - It names each command literally and each key as KEYS[n], and makes no call
//     inside another's arguments, as some managed proxies demand.
//   - It stores an item in its new place before it removes it from the old, and
//     checks types first, because Redis does not roll a failed script back.
//   - Its work is bounded, in items and in bytes.
//   - It uses only the Lua that miniredis has too: no struct, bit or cjson.
package scripts

import (
	"embed"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed *.lua lib/*.lua
var files embed.FS

// Sources returns every script by name, exactly as it is sent to Redis.
func Sources() map[string]string { return maps.Clone(assembled()) }

var assembled = sync.OnceValue(func() map[string]string {
	paths := must(fs.Glob(files, "*.lua"))
	sources := make(map[string]string, len(paths))
	for _, file := range paths {
		a := assembly{included: map[string]bool{}, constants: map[string]string{}}
		a.add(file)
		sources[strings.TrimSuffix(file, ".lua")] = numberKeys(a.source.String())
	}
	return sources
})

// assembly is one script, as far as it has been put together.
type assembly struct {
	source    strings.Builder
	included  map[string]bool
	constants map[string]string
}

var constantsLine = regexp.MustCompile(`^local ([A-Z][A-Z_, ]*) = ([-\d.*^/ ,]+)\n`)

func (a *assembly) add(file string) {
	if a.included[file] {
		return
	}
	a.included[file] = true
	for line := range strings.Lines(string(must(files.ReadFile(file)))) {
		if name, ok := strings.CutPrefix(line, "--#include "); ok {
			a.add(path.Join("lib", strings.TrimSpace(name)+".lua"))
		} else if !strings.HasPrefix(line, "local ") || !a.defineConstants(line) {
			a.write(line)
		}
	}
}

// defineConstants makes room: Lua allows a script 200 local names, which all its includes share.
func (a *assembly) defineConstants(line string) bool {
	declared := constantsLine.FindStringSubmatch(line)
	if declared == nil {
		return false
	}
	values := strings.Split(declared[2], ", ")
	for i, name := range strings.Split(declared[1], ", ") {
		a.constants[name] = "(" + values[i] + ")"
	}
	a.source.WriteString("-- " + line)
	return true
}

// write puts each constant's value in place of its name, outside strings and comments.
// Every program does this as it starts, where a regular expression would be felt.
func (a *assembly) write(line string) {
	written, quoted := 0, false
	for i := 0; i < len(line) && (quoted || !strings.HasPrefix(line[i:], "--")); i++ {
		if line[i] == '\'' {
			quoted = !quoted
		} else if start := i; !quoted && inWord(line[i]) {
			for i+1 < len(line) && inWord(line[i+1]) {
				i++
			}
			if value, ok := a.constants[line[start:i+1]]; ok {
				a.source.WriteString(line[written:start] + value)
				written = i + 1
			}
		}
	}
	a.source.WriteString(line[written:])
}

func inWord(c byte) bool { return c == '_' || 'A' <= c && c <= 'Z' || 'a' <= c && c <= 'z' }

var namedKey = regexp.MustCompile(`KEYS\.(\w+)`)

func numberKeys(source string) string {
	var names []string
	source = namedKey.ReplaceAllStringFunc(source, func(key string) string {
		name := strings.TrimPrefix(key, "KEYS.")
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		return "KEYS[" + strconv.Itoa(slices.Index(names, name)+1) + "]"
	})
	return "-- KEYS " + strings.Join(names, " ") + "\n" + source
}

// must panics on what only a mistake in the embedded files can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
