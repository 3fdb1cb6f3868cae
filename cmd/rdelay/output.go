package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/term"
)

// printable returns users' text as it is if a terminal would show it faithfully,
// and otherwise as a Go string literal.
func printable(text string) string {
	if text == "" || !utf8.ValidString(text) || strings.ContainsFunc(text, unprintable) || text != strings.TrimSpace(text) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}

func unprintable(r rune) bool { return !strconv.IsGraphic(r) }

// escape spells each character that a terminal might obey as JSON would.
func escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if r == '\n' || !unprintable(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

// secrets matches passwords in a URL that was typed in the wrong place, and so
// comes back in a complaint about the command line.
var secrets = regexp.MustCompile(`(://)\S*(@)|(password=)[^\s"]*`)

// complaint returns an error's text without any password.
func complaint(err error) string {
	message := strings.ReplaceAll(strings.TrimPrefix(err.Error(), "rdelay: "), "\t", "  ")
	return secrets.ReplaceAllStringFunc(message, func(secret string) string {
		if secret == placeholderLogin {
			return secret
		}
		return secrets.ReplaceAllString(secret, "$1$3***$2")
	})
}

func (a *app) complain(err error) {
	if a.jsonLog {
		a.logger().Error("exiting", "error", complaint(err))
	} else {
		fmt.Fprintln(a.stderr, "rdelay:", escape(complaint(err)))
	}
}

func printJSON[T any](w io.Writer, value T) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, escape(line.String()))
	return err
}

// report prints a result: the value for programs, or the line for people.
func report[T any](a *app, value T, line string) error {
	if a.json {
		return printJSON(a.stdout, value)
	}
	_, err := fmt.Fprintln(a.stdout, line)
	return err
}

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// clock shows a time in a form that --at reads back.
func (a *app) clock(t time.Time) string { return t.In(a.zone).Format(time.DateTime) }

// span shows a duration as precisely as a person cares about.
func span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= day:
		return fmt.Sprintf("%dd%dh", d/day, d%day/time.Hour)
	case d >= 10*time.Second:
		return d.Round(time.Second).String()
	}
	return d.Round(time.Millisecond).String()
}

// count puts a number before a noun that takes an s.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
