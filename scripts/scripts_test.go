package scripts_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/scripts"
)

var (
	comment = regexp.MustCompile(`--.*`)
	// Any mention of the redis table, and the arguments to the end of the line.
	mention     = regexp.MustCompile(`\bredis\b`)
	literalCall = regexp.MustCompile(`^redis\.p?call\('([A-Z]+)'((?:, KEYS\[\d+\])*)(.?)`)
	quoted      = regexp.MustCompile(`'[^'\n]*'`)
	absentLua   = regexp.MustCompile(`\b(struct|bit|cjson|cmsgpack)\.`)
)

// keyCounts lists the commands that do not take exactly one key, first.
var keyCounts = map[string]int{"TIME": 0, "INFO": 0, "PUBLISH": 0, "RENAME": 2, "LMOVE": 2}

// violations returns the calls that a managed proxy could not route.
func violations(source string) (found []string) {
	code := strings.ReplaceAll(comment.ReplaceAllString(source, ""), "redis.sha1hex(", "sha1hex(")
	for _, at := range mention.FindAllStringIndex(code, -1) {
		line, _, _ := strings.Cut(code[at[0]:], "\n")
		call := literalCall.FindStringSubmatch(line)
		if call == nil {
			found = append(found, line)
			continue
		}
		command, keys, next := call[1], strings.Count(call[2], "KEYS"), call[3]
		want, listed := keyCounts[command]
		if !listed {
			want = 1
		}
		ok := keys == want && (next == "," || next == ")")
		if command == "UNLINK" || command == "DEL" || command == "EXISTS" {
			ok = keys > 0 && next == ")"
		}
		if !ok || mention.MatchString(arguments(code[at[0]:min(at[0]+1000, len(code))])) {
			found = append(found, line)
		}
	}
	return found
}

// arguments returns what stands between the first parenthesis and its match.
func arguments(call string) string {
	call = quoted.ReplaceAllString(call, "''")
	start, depth := strings.IndexByte(call, '('), 0
	for i := start; i < len(call); i++ {
		switch call[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return call[start:i]
			}
		}
	}
	return call[start:]
}

func TestCommandsAndKeysAreLiteral(t *testing.T) {
	sources := scripts.Sources()
	if sources["transfer"] == "" {
		t.Fatal("there is no transfer script")
	}
	for name, source := range sources {
		for _, line := range violations(source) {
			t.Errorf("%s: %s", name, line)
		}
	}
}

func TestTheCheckCatchesWhatProxiesRefuse(t *testing.T) {
	for _, source := range []string{
		`redis.call(command, KEYS[1])`,
		`redis.call('GET', key)`,
		`redis.call('GET', KEYS[i])`,
		`redis.pcall('GET', KEYS[1] .. ':x')`,
		`redis.call('RENAME', KEYS[1], ARGV[1])`,
		`redis.call('UNLINK', KEYS[1], ARGV[1])`,
		`local call = redis.call`,
		`redis.call('ZADD', KEYS[1], '(', redis.call('ZSCORE', KEYS[2], x), x)`,
		"redis.call('SET', KEYS[1],\n  tonumber(redis.pcall('GET', KEYS[2])))",
	} {
		if len(violations(source)) != 1 {
			t.Errorf("not caught: %s", source)
		}
	}
}

func TestScriptsAreWholeAndPortable(t *testing.T) {
	for name, source := range scripts.Sources() {
		if strings.Contains(source, "--#include") {
			t.Errorf("%s has an include left in it", name)
		}
		if !strings.Contains(source, "-- KEYS") || !strings.Contains(source, "-- Returns") {
			t.Errorf("%s is not headed by its keys and results", name)
		}
		if library := absentLua.FindString(comment.ReplaceAllString(source, "")); library != "" {
			t.Errorf("%s uses %s, which miniredis lacks", name, library)
		}
	}
}
