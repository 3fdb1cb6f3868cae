// Package scripts holds the Lua that rdelay runs on Redis, for review, for
// allow-lists and for loading ahead of time. The set of scripts and their
// arguments are not an interface: they change between releases.
//
// Each script is one file, headed by its arguments and results. A line
// "--#include name" stands for lib/name.lua, which appears at most once.
//
// Files name their keys, as in KEYS.timeout, so any two includes can meet in one
// script. Assembly turns each name into KEYS[n], and lists the names in order on
// the script's first line. Redis runs all of a script's definitions on every call, so
// assembly also leaves out the functions that nothing calls, and writes out each numeric
// constant, whose name is in capitals, where it is used.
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
	"strings"
)

//go:embed *.lua lib/*.lua
var files embed.FS

// Sources returns every script by name, exactly as it is sent to Redis.
func Sources() map[string]string {
	sources := map[string]string{}
	for _, file := range must(fs.Glob(files, "*.lua")) {
		name := strings.TrimSuffix(file, ".lua")
		sources[name] = Source(name)
	}
	return sources
}

// Source returns one of [Sources]. It panics if no script has that name.
func Source(name string) string {
	a := assembly{included: map[string]bool{}, constants: map[string]string{}}
	a.add(name + ".lua")
	return numberKeys(a.join())
}

// must panics on what only a mistake in the program can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
