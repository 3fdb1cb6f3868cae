// Package shellword writes users' text into commands that are meant to be pasted.
package shellword

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var plain = regexp.MustCompile(`^[\w@%+:,./-][\w@%+:,./=-]*$`)

// Quote returns a word that a shell reads as the text, and that shows all of its characters.
func Quote(text string) string {
	switch {
	case plain.MatchString(text):
		return text
	case utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }):
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	word := []byte("$'")
	for _, b := range []byte(text) {
		if plain.Match([]byte{b}) {
			word = append(word, b)
		} else {
			word = fmt.Appendf(word, `\x%02x`, b)
		}
	}
	return string(word) + "'"
}

// Command returns a line that runs rdelay on a queue. More arguments may follow it.
func Command(subcommand, queue, flags string) string {
	if strings.HasPrefix(queue, "-") {
		return strings.TrimSpace("rdelay "+subcommand+" "+flags) + " -- " + Quote(queue)
	}
	return strings.TrimSpace("rdelay " + subcommand + " " + Quote(queue) + " " + flags)
}

// WithFlags adds flags to a line that runs rdelay, and returns any other as it is.
func WithFlags(line, flags string) string {
	if rest, ok := strings.CutPrefix(line, "rdelay "); ok && flags != "" {
		return "rdelay " + flags + " " + rest
	}
	return line
}
