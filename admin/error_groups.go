package admin

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	// maxErrorGroups bounds the memory that errors with nothing in common take.
	maxErrorGroups = 10_000
	// maxPatternSize keeps a pattern short enough for an address or a command line.
	maxPatternSize = 200
)

// ErrorGroup is the items whose errors differ only in their numbers and IDs.
type ErrorGroup struct {
	// Pattern is the first line of their errors, with # for each part that varies, as in
	// "order #: status 503". As [Selector.ErrorLike] it selects them.
	Pattern string

	Count       int
	First, Last time.Time // of their [Item.Time]
}

// ErrorGroups groups the items that match by their errors, the largest group first. It
// reads as [Queue.Search] does, and after an error returns what it had counted. Past
// 10,000 groups, an item that fits none of them is only in the tally.
func (q *Queue) ErrorGroups(ctx context.Context, selector Selector, progress Progress) ([]ErrorGroup, Tally, error) {
	groups := map[string]ErrorGroup{}
	tally, err := q.Search(ctx, selector, progress, func(item Item) bool {
		pattern := errorPattern(item.Error)
		if group, known := groups[pattern]; known || len(groups) < maxErrorGroups {
			group.Pattern, group.Count = pattern, group.Count+1
			widen(&group.First, &group.Last, item.Time)
			groups[pattern] = group
		}
		return true
	})
	return slices.SortedFunc(maps.Values(groups), func(a, b ErrorGroup) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Pattern, b.Pattern))
	}), tally, err
}

// codeLabels come before a number that says what failed, and not for whom.
var codeLabels = []string{"status", "code", "http", "http/#", "errno", "error", "sqlstate", "answered", "returned"}

// errorPattern leaves of an error what others with the same cause share.
func errorPattern(text string) string {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n") // the rest is mostly a stack trace
	text = text[:min(len(text), 4*maxPatternSize)]
	pattern := make([]byte, 0, len(text))
	for text != "" {
		size := max(wordSize(text), 1)
		word := text[:size]
		if text = text[size:]; strings.ContainsAny(word, "0123456789@") && word != "@" && !isCode(pattern, word, text) {
			word = "#"
		}
		pattern = append(pattern, word...)
	}
	// A form's field and a command line must be able to hold it.
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(pattern[:min(len(pattern), maxPatternSize)]))
	return cmp.Or(strings.TrimSpace(printable), "(no error)")
}

// wordSize measures the word that text starts with, keeping a UUID or an address in one piece.
// A word has only ASCII, since Chinese puts no space around a number. A regexp would take
// most of the time of counting.
func wordSize(text string) (size int) {
	for i, c := range []byte(text) {
		if c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			size = i + 1
		} else if i == 0 || i > size || !strings.ContainsRune(".@+-", rune(c)) {
			break
		}
	}
	return size
}

// isCode reports whether a word is such as the number in "status 503" or "410 Gone".
func isCode(before []byte, word, after string) bool {
	if len(word) > 5 {
		return false
	}
	number, _ := strconv.Atoi(word)
	status := http.StatusText(number)
	label := strings.ToLower(strings.TrimRight(string(before[max(len(before)-16, 0):]), " :=("))
	return status != "" && strings.HasPrefix(after, " "+status) ||
		slices.ContainsFunc(codeLabels, func(known string) bool { return strings.HasSuffix(label, known) })
}

// errorLike returns the test for [Selector.ErrorLike].
func errorLike(example string) func(text string) bool {
	if example == "" {
		return func(string) bool { return true }
	}
	wanted := errorPattern(example)
	return func(text string) bool {
		pattern := errorPattern(text)
		return pattern == wanted || pattern == example // a pattern that was cut short may not be its own
	}
}
