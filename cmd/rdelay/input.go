package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// interruptible lets Ctrl-C end a read that waits.
func interruptible(ctx context.Context, stream io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, stream)
		writer.CloseWithError(err)
	}()
	return reader
}

// eachArgument gives use each argument or, if there is none, each line of standard
// input that is not blank, as it arrives.
func (a *app) eachArgument(ctx context.Context, args []string, use func(string) error) error {
	for _, arg := range args {
		if err := use(arg); err != nil {
			return err
		}
	}
	if len(args) > 0 {
		return nil
	}
	lines := bufio.NewScanner(transform.NewReader(interruptible(ctx, a.stdin), unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, a.maxPayload<<20+len("\r\n"))
	number := 1
	for ; lines.Scan() && lines.Err() == nil; number++ { // after a failed read, the line is cut short
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		if err := use(lines.Text()); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return badInput("line %d has over %d MiB; see --max-payload", number, a.maxPayload)
	}
	return lines.Err()
}

// withRereadable opens a file, and copies it to a temporary one if it is a stream.
func (a *app) withRereadable(ctx context.Context, path string, use func(io.ReadSeeker) error) error {
	var stream io.Reader
	if path == "-" {
		stream = interruptible(ctx, a.stdin)
	} else {
		file, err := os.Open(path)
		if err != nil {
			return badInput("%w", err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return use(file)
		}
		stream = interruptible(ctx, file)
	}
	spool, err := os.CreateTemp("", "rdelay-import-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	if _, err := io.Copy(spool, stream); err != nil {
		return err
	}
	return use(spool)
}
