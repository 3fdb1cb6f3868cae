package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/rdelay/rdelay/internal/frontend"
)

func printable(text string) string { return frontend.Printable(text) }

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
		fmt.Fprintln(a.stderr, "rdelay:", frontend.Escape(complaint(err)))
	}
}

func printJSON[T any](w io.Writer, value T) error {
	line, err := frontend.JSON(value)
	if err == nil {
		_, err = io.WriteString(w, line+"\n")
	}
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

func (a *app) warning(text string) { fmt.Fprintln(a.stderr, "rdelay: warning:", frontend.Escape(text)) }

// millis returns nil for the zero time. RFC 3339 could not hold every score.
func millis(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	return new(t.UnixMilli())
}

// cell is printable for a text that may be absent.
func cell(text string) string {
	if text == "" {
		return "-"
	}
	return printable(text)
}

func durationCell(d time.Duration) string {
	if d < time.Millisecond {
		return "-"
	}
	return frontend.Duration(d)
}
