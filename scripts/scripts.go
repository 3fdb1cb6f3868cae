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
	"cmp"
	"embed"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed *.lua lib/*.lua
var files embed.FS

// Sources returns every script by name, exactly as it is sent to Redis.
func Sources() map[string]string {
	paths := must(fs.Glob(files, "*.lua"))
	sources := make(map[string]string, len(paths))
	for _, file := range paths {
		var source strings.Builder
		expand(&source, file, map[string]bool{})
		sources[strings.TrimSuffix(file, ".lua")] = numberKeys(inlineConstants(source.String()))
	}
	return sources
}

func expand(source *strings.Builder, file string, included map[string]bool) {
	if included[file] {
		return
	}
	included[file] = true
	for line := range strings.Lines(string(must(files.ReadFile(file)))) {
		if name, ok := strings.CutPrefix(line, "--#include "); ok {
			expand(source, path.Join("lib", strings.TrimSpace(name)+".lua"), included)
		} else {
			source.WriteString(line)
		}
	}
}

var (
	constants = regexp.MustCompile(`(?m)^local ([A-Z_][A-Z_, ]*) = ([-\d.*^/ ,]+)( --.*)?$`)
	token     = regexp.MustCompile(`--.*|'[^'\n]*'|[\w.]*\w`)
)

// inlineConstants makes room: Lua allows a script 200 local names, which all its includes share.
func inlineConstants(source string) string {
	values := map[string]string{}
	source = constants.ReplaceAllStringFunc(source, func(line string) string {
		declared := constants.FindStringSubmatch(line)
		numbers := strings.Split(declared[2], ", ")
		for i, name := range strings.Split(declared[1], ", ") {
			values[name] = "(" + strings.TrimSpace(numbers[i]) + ")"
		}
		return "-- " + line
	})
	return token.ReplaceAllStringFunc(source, func(word string) string { return cmp.Or(values[word], word) })
}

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
