package queuefile

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/rdelay/rdelay/internal/fault"
)

// readLines reads a file with an object on each line.
func (r *reader) readLines(ctx context.Context, text io.Reader) error {
	lines, over := bufio.NewScanner(text), false
	lines.Buffer(nil, r.maxLine())
	for r.number = 1; lines.Scan(); r.number++ {
		line, err := bytes.Trim(lines.Bytes(), blanks), errors.Join(ctx.Err(), lines.Err())
		switch {
		case err != nil: // after a failed read, the line is cut short
		case len(line) == 0:
		case over:
			err = r.invalid(errors.New(`it follows the export's "end" line`))
		default:
			over, err = r.readLine(line)
		}
		if err != nil {
			return err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return r.tooLong()
	case err != nil || over:
		return err
	case !r.IsBackup && r.Parts == nil:
		return fault.Invalid("the file is empty, as after an export that failed")
	case r.sum == nil:
		return fault.Invalid(`the backup is cut off after line %d: it has no "queues" line`, r.number-1)
	case r.last().isExport:
		return fault.Invalid(`the export is cut off after line %d: it has no "end" line`, r.number-1)
	}
	r.end()
	return nil
}

// readLine reports whether the line must be the file's last.
func (r *reader) readLine(line []byte) (over bool, err error) {
	if r.sum == nil {
		isItem, over, err := r.readBetweenParts(line)
		if err != nil {
			return false, r.invalid(err)
		}
		if !isItem {
			return over, nil
		}
	}
	r.sum.Write(line)
	if !r.last().isExport {
		return false, r.readScheduled(line)
	}
	rec, err := decodeObject[record](&r.objects, line, "")
	switch items := r.last().Items; {
	case err != nil:
		return false, r.invalid(err)
	case rec.End != nil && *rec.End != items:
		return false, r.invalid(fmt.Errorf("the export should have %d items, and has %d", *rec.End, items))
	case rec.End != nil:
		r.warnIfIncomplete(rec)
		r.end()
		return !r.IsBackup, nil
	}
	return false, r.emitRecord(rec)
}

// readBetweenParts reads a file's first line, or one in a backup outside its exports.
func (r *reader) readBetweenParts(line []byte) (isItem, over bool, err error) {
	var h header
	_ = json.Unmarshal(line, &h) // a line that is no header has its faults named when it is read as an item
	switch {
	case h.Format == exportFormat && (h.Version < 1 || h.Version > exportVersion):
		return false, false, fmt.Errorf("the export has format version %d, and this release reads versions up to %d", h.Version, exportVersion)
	case h.Format == exportFormat:
		r.begin(h)
		r.sum.Write(line)
		return false, false, nil
	case r.IsBackup:
		rec, err := decodeObject[record](&r.objects, line, "")
		if err == nil && (rec.Queues == nil || *rec.Queues != len(r.Parts)) {
			err = fmt.Errorf("it is neither the header of an export nor the count of the backup's %d queues", len(r.Parts))
		}
		r.warnIfIncomplete(rec)
		return false, true, err
	case h.Format == backupFormat && h.Version != backupVersion:
		return false, false, fmt.Errorf("the backup has format version %d, and this release reads version %d", h.Version, backupVersion)
	case h.Format == backupFormat:
		r.IsBackup = true
		return false, false, nil
	}
	r.begin(header{})
	return true, false, nil
}

func (r *reader) warnIfIncomplete(last record) {
	if last.Incomplete {
		r.warn("incomplete", "the command that wrote this file reported that it is not whole")
	}
}

func (r *reader) readScheduled(object []byte) error {
	s, err := decodeObject[scheduled](&r.objects, object, "; a schedule has payload or payload_base64, at or in, and key")
	if err != nil {
		return r.invalid(err)
	}
	return r.emitScheduled(s)
}

// readArray reads a schedule that is one JSON array, an item at a time.
func (r *reader) readArray(ctx context.Context, text io.Reader) error {
	limited, renew := r.limit(text)
	decoder := json.NewDecoder(limited)
	failure := func(err error) error {
		_, badSyntax := errors.AsType[*json.SyntaxError](err)
		switch {
		case limited.N == 0:
			return r.tooLong()
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return r.invalid(errors.New("the file ends before its array does"))
		case badSyntax:
			return r.invalid(fmt.Errorf("it is not valid JSON: %w", err))
		}
		return err
	}

	r.unit, r.number = "item", 1
	r.begin(header{})
	renew()
	if _, err := decoder.Token(); err != nil {
		return failure(err)
	}
	var raw json.RawMessage
	var compact bytes.Buffer
	for ; decoder.More(); r.number++ {
		if err := errors.Join(ctx.Err(), decoder.Decode(&raw)); err != nil {
			return failure(err)
		}
		compact.Reset()
		_ = json.Compact(&compact, raw) // the decoder has found it valid
		r.sum.Write(compact.Bytes())
		if err := r.readScheduled(compact.Bytes()); err != nil {
			return err
		}
		renew()
	}
	if _, err := decoder.Token(); err != nil {
		return failure(err)
	}
	if _, err := decoder.Token(); errors.Is(err, fault.ErrInvalid) {
		return err
	} else if !errors.Is(err, io.EOF) {
		return fault.Invalid("the file goes on after its array, which has %d items", r.number-1)
	}
	r.end()
	return nil
}

// objectDecoder reads one object at a time. It refuses a field that it does not
// know, which is likely a misspelt one. After an error it is of no more use.
type objectDecoder struct {
	line    bytes.Reader
	decoder *json.Decoder // kept from line to line for its buffers
}

func decodeObject[T any](d *objectDecoder, line []byte, fieldsHint string) (value T, err error) {
	switch {
	case !isText(line):
		return value, errNotText
	case line[0] != '{':
		return value, fmt.Errorf("%.30q is not a JSON object; the file must have one object on each line, or be one array of objects", line)
	}
	if d.line.Reset(line); d.decoder == nil {
		d.decoder = json.NewDecoder(&d.line)
		d.decoder.DisallowUnknownFields()
	}
	start := d.decoder.InputOffset()
	err = d.decoder.Decode(&value)
	_, badSyntax := errors.AsType[*json.SyntaxError](err)
	switch rest := line[d.decoder.InputOffset()-start:]; {
	case badSyntax:
		return value, fmt.Errorf("it is not valid JSON: %w", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return value, errors.New("the object does not end on this line")
	case err != nil && strings.HasPrefix(err.Error(), "json: unknown field"):
		return value, fmt.Errorf("%.100s%s", strings.TrimPrefix(err.Error(), "json: "), fieldsHint)
	case err == nil && len(rest) > 0:
		return value, fmt.Errorf("each object needs a line of its own that ends in LF or CRLF, but %.30q follows this one", rest)
	}
	return value, err
}
