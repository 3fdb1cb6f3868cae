// Package sheet writes text into the cells of a CSV listing so that a spreadsheet shows
// it and runs none of it, and reads it back.
package sheet

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

const formulaStarts = "=+-@＝＋－＠"

// Show returns a cell for people. Text with a control character, or a space at either
// end, becomes a quoted Go string, and what starts as a formula does gets an apostrophe.
func Show(text string) string {
	if !utf8.ValidString(text) || text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	if strings.IndexAny(text, formulaStarts) == 0 {
		return "'" + text
	}
	return text
}

// Escape is [Show] for text that [Unescape] must get back, so it also quotes text that
// would look escaped.
func Escape(text string) string {
	if strings.IndexAny(text, `'"`) == 0 {
		return strconv.QuoteToGraphic(text)
	}
	return Show(text)
}

// Unescape undoes [Escape].
func Unescape(cell string) string {
	if text, escaped := strings.CutPrefix(cell, "'"); escaped && strings.IndexAny(text, formulaStarts) == 0 {
		return text
	}
	if text, err := strconv.Unquote(cell); err == nil && cell[0] == '"' {
		return text
	}
	return cell
}
