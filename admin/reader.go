package admin

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// lineOverhead is the room on a line for all but the payload.
const lineOverhead = 64 << 10

// reader makes one pass over an export or a schedule.
type reader struct {
	core    *handle.Core
	options ImportOptions
	now     time.Time

	lines                lineDecoder
	begun, export, ended bool
	items                int
}

// read gives use each item, and returns a digest of the file's lines that does not
// depend on their encoding, their ends or the blanks between them.
func (r *reader) read(ctx context.Context, file io.Reader, use func(store.Restored) error) (digest string, err error) {
	maxLine := 2*r.core.MaxPayload + lineOverhead // escapes in an export at most double a payload
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	sum, number := sha256.New(), 1
	for ; lines.Scan(); number++ {
		// Files that were joined have a byte-order mark at the start of each.
		line := bytes.Trim(lines.Bytes(), " \t\r\uFEFF")
		if err := errors.Join(ctx.Err(), lines.Err()); err != nil { // after a failed read, the line is cut short
			return "", err
		}
		if len(line) == 0 {
			continue
		}
		sum.Write(line)
		item, isItem, err := r.parse(line)
		if err != nil {
			return "", invalid(fmt.Sprintf("line %d", number), err)
		}
		if isItem {
			r.items++
			if err := use(item); err != nil {
				return "", err
			}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", fmt.Errorf("line %d: %w: the line has over %d bytes", number, fault.ErrTooLarge, maxLine)
	case err != nil:
		return "", err
	case !r.begun:
		return "", fault.Invalid("the file is empty, as after an export that failed")
	case r.export && !r.ended:
		return "", fault.Invalid(`the export is cut off after line %d: it has no "end" line`, number-1)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), nil
}

// invalid says where bad input is, and makes sure that the error has a sentinel.
func invalid(where string, err error) error {
	if errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrTooLarge) {
		return fmt.Errorf("%s: %w", where, err)
	}
	return fmt.Errorf("%s: %w: %w", where, fault.ErrInvalid, err)
}

func (r *reader) parse(line []byte) (item store.Restored, isItem bool, err error) {
	switch {
	case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
		return item, false, errors.New("it is not UTF-8 text; save the file as UTF-8")
	case line[0] != '{':
		return item, false, fmt.Errorf("%.30q is not a JSON object; the file must have one object on each line", line)
	case r.ended:
		return item, false, errors.New(`it follows the export's "end" line`)
	}
	if !r.begun {
		r.begun = true
		if r.export, err = isHeader(line); r.export {
			return item, false, err
		}
	}
	var tag string
	if r.export {
		item, tag, err = r.parseRecord(line)
	} else {
		item, err = r.parseScheduled(line)
		tag = r.core.Session.Tags.Next()
	}
	if err != nil || r.ended {
		return item, false, err
	}
	if len(item.Name) > store.MaxNameSize {
		return item, false, fmt.Errorf("its key has %d bytes, and the limit is %d", len(item.Name), store.MaxNameSize)
	}
	if err := r.core.CheckSize(item.Body); err != nil {
		return item, false, err
	}
	if tag != "" {
		item.Body = compat.Entry{Tag: tag, Payload: item.Body}.Bytes()
	}
	return item, true, nil
}

func isHeader(line []byte) (bool, error) {
	var h header
	_ = json.Unmarshal(line, &h) // a line that is no header has its faults named when it is read as an item
	if h.Format == formatName && h.Version != formatVersion {
		return true, fmt.Errorf("the export has format version %d, and this release reads version %d", h.Version, formatVersion)
	}
	return h.Format == formatName, nil
}

func (r *reader) parseRecord(line []byte) (item store.Restored, tag string, err error) {
	rec, err := decodeLine[record](&r.lines, line, "")
	if err != nil {
		return item, "", err
	}
	if r.ended = rec.End != nil; !r.ended {
		return rec.restored()
	}
	if *rec.End != r.items {
		err = fmt.Errorf("the export should have %d items, and has %d", *rec.End, r.items)
	}
	return item, "", err
}

func (r *reader) parseScheduled(line []byte) (store.Restored, error) {
	s, err := decodeLine[scheduled](&r.lines, line, "; a schedule has payload or payload_base64, at or in, and key")
	if err != nil {
		return store.Restored{}, err
	}
	return s.restored(r.now, r.options)
}

// lineDecoder reads one object from each line. It refuses a field that it does not
// know, which is likely a misspelt one. After an error it is of no more use.
type lineDecoder struct {
	line    bytes.Reader
	decoder *json.Decoder // kept from line to line for its buffers
}

func decodeLine[T any](d *lineDecoder, line []byte, fieldsHint string) (value T, err error) {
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
