package scripts

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// assembly is one script, as far as it has been put together.
type assembly struct {
	pieces    []piece
	included  map[string]bool
	constants map[string]string
}

// piece is a function at a file's top level, or one other line, with the comment above it.
type piece struct {
	function string
	text     string
	mentions []string
}

var (
	constantsLine = regexp.MustCompile(`^local ([A-Z][A-Z_, ]*) = ([-\d.*^/ ,]+)\n`)
	functionLine  = regexp.MustCompile(`^local function (\w+)`)
	token         = regexp.MustCompile(`'[^']*'|--.*|\w+`)
	namedKey      = regexp.MustCompile(`KEYS\.(\w+)`)
)

func (a *assembly) add(file string) {
	if a.included[file] {
		return
	}
	a.included[file] = true
	var p piece
	source := strings.ReplaceAll(string(must(files.ReadFile(file))), "\r\n", "\n") // as git may check it out
	for line := range strings.Lines(source) {
		if name, ok := strings.CutPrefix(line, "--#include "); ok {
			a.pieces, p = append(a.pieces, p), piece{}
			a.add(path.Join("lib", strings.TrimSpace(name)+".lua"))
			continue
		}
		if declared := functionLine.FindStringSubmatch(line); declared != nil {
			p.function = declared[1]
		} else if a.defineConstants(line) {
			p.text, line = p.text+"-- "+line, ""
		}
		p.text += token.ReplaceAllStringFunc(line, func(word string) string {
			if value, ok := a.constants[word]; ok {
				return value
			}
			p.mentions = append(p.mentions, word)
			return word
		})
		if line == "end\n" || p.function == "" && !strings.HasPrefix(line, "--") {
			a.pieces, p = append(a.pieces, p), piece{}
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
	return true
}

// join leaves out the functions that nothing calls. Only what follows a function can call
// it, so one pass from the end finds them all.
func (a *assembly) join() string {
	var kept []string
	mentioned := map[string]bool{}
	for _, p := range slices.Backward(a.pieces) {
		if p.function == "" || mentioned[p.function] {
			kept = append(kept, p.text)
			for _, word := range p.mentions {
				mentioned[word] = true
			}
		}
	}
	slices.Reverse(kept)
	return strings.Join(kept, "")
}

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
