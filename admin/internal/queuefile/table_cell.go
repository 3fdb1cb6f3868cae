package queuefile

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

func (t *table) newReader(text io.Reader) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = t.delimiter, -1, true
	rows.LazyQuotes = t.delimiter == '\t' // most programs quote nothing in TSV
	rows.TrimLeadingSpace = t.padded && t.delimiter != '\t'
	return rows
}

// sourceOf returns the text of the last row from the start of one of its cells.
func sourceOf(rows *csv.Reader, row string, cell int) string {
	first, _ := rows.FieldPos(0)
	line, column := rows.FieldPos(cell)
	row = strings.TrimLeft(row, "\r\n") // the empty lines before it
	for range line - first {
		_, row, _ = strings.Cut(row, "\n")
	}
	return row[min(column-1, len(row)):]
}

var (
	quotedCell = regexp.MustCompile(`^"((?:[^"]|"")*)"`)
	// A spreadsheet shows a long number so, and saves only the digits that it shows.
	roundedNumber = regexp.MustCompile(`(?i)^-?\d([.,]\d+E\+?|E\+)\d\d$`)
)

// exactBytes ends each refusal of a cell whose bytes are in doubt.
const exactBytes = "; a JSON schedule can hold any text"

// exactText returns the text of a payload or a key, in which every byte counts. Package csv
// hides whether a cell was quoted, and drops the CR of a CRLF in it, so this also takes the
// cell's source. A number that a spreadsheet has rounded is refused.
func (t *table) exactText(cell, source string) (text string, err error) {
	text = trimBlanks(cell)
	if strings.HasPrefix(source, `"`) {
		if text, err = t.unquote(cell, source); err != nil {
			return "", err
		}
	}
	if roundedNumber.MatchString(text) {
		return "", fmt.Errorf("%s is a long number that a spreadsheet has rounded; format the column as text, then paste the numbers again from their source"+exactBytes, text)
	}
	return text, nil
}

func (t *table) unquote(cell, source string) (string, error) {
	match, isTSV := quotedCell.FindStringSubmatch(source), t.delimiter == '\t'
	if isTSV && (match == nil || len(source) > len(match[0]) && !strings.ContainsRune("\t\r\n", rune(source[len(match[0])]))) {
		// No program quotes like that, so the quotes are text, as in: "a" and "b"
		if strings.ContainsAny(strings.TrimSuffix(cell, "\n"), "\t\n") {
			return "", errRunawayQuote
		}
		text, _, _ := strings.Cut(source, "\t")
		return trimBlanks(text), nil
	}
	switch text := strings.ReplaceAll(match[1], `""`, `"`); {
	case isTSV && !t.quotesAll && !strings.ContainsAny(text, "\t\r\n\",;"):
		// Excel quotes only a cell with one of those, and other programs leave a text's own quotes as they are.
		return "", fmt.Errorf(`the quotes of %.40s may or may not be part of its text; remove them, or write ""%.40[1]s"" to keep them`, strconv.QuoteToGraphic(text))
	case t.crlf && strings.Contains(text, "\r\n"):
		// Spreadsheets break a line in a cell with LF alone, also on Windows.
		return "", fmt.Errorf("the CR in %.40q may be part of its text, or come from converting the file's line ends; "+
			"write LF alone in the cell to drop it, or end the rows with LF alone to keep it"+exactBytes, text)
	case text != trimBlanks(text):
		return "", fmt.Errorf("%.40q has spaces around it inside its quotes; remove them"+exactBytes, text)
	default:
		return text, nil
	}
}

// trimBlanks also removes what has no width, and comes along when text is pasted from a page.
func trimBlanks(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF' })
}

func hasText(cell string) bool { return trimBlanks(cell) != "" }
