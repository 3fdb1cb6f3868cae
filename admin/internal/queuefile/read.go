package queuefile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"regexp"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// lineOverhead is the room on a line for all but the payload.
	lineOverhead = 64 << 10
	// previewSize is how much of a file decides its form, and must hold a table's header.
	previewSize = 64 << 10
	// blanks has the byte-order mark, as files that were joined have one at the start of each.
	blanks = " \t\r\n\uFEFF"
)

// Options says how to read a schedule; see admin.ImportOptions.
type Options struct {
	Codec compat.Codec[string]
	Zone  *time.Location
	Now   time.Time // that delays count from
	Warn  func(warning string)
}

// Contents describes a file that has been read.
type Contents struct {
	IsBackup bool
	Parts    []Part
}

// Part is a schedule, or the export of one queue.
type Part struct {
	Queue  string // empty for a schedule
	Source Settings
	Items  int
	Digest string // of its text, whatever the encoding, the line ends and the blanks between items

	isExport bool
}

// Item is an item of a file, and its place.
type Item struct {
	store.Restored

	Part     int
	Position int  // in that part, from 1
	Delayed  bool // its time counts from Options.Now
}

// Read checks a backup, an export or a schedule, and gives use each item. Of the queue
// it needs only the limit on size and new tags.
func Read(ctx context.Context, file io.Reader, queue *handle.Core, options Options, use func(Item) error) (Contents, error) {
	r := &reader{core: queue, options: options, use: use}
	err := r.read(ctx, file)
	return r.Contents, err
}

// reader makes one pass over a file.
type reader struct {
	Contents

	core    *handle.Core
	options Options
	use     func(Item) error

	sum     hash.Hash // of the last part; nil once that has ended
	unit    string    // "line" or "item"
	number  int       // of the one being read
	objects objectDecoder
	warned  map[string]bool
}

var arrayStart = regexp.MustCompile(`^\[\s*([{\]]|$)`)

func (r *reader) read(ctx context.Context, file io.Reader) error {
	raw := bufio.NewReader(file)
	file, r.unit = raw, "line"
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return damagedGzip(err)
		}
		file = gzipReader{unzipped}
	}
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), previewSize)
	preview, err := text.Peek(previewSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch start := bytes.TrimLeft(preview, blanks); {
	case len(start) == 0 || start[0] == '{':
		return r.readLines(ctx, text)
	case arrayStart.Match(start):
		return r.readArray(ctx, text)
	}
	return r.readTable(ctx, text, preview)
}

// gzipReader makes damage bad input, and keeps it from passing for the end of the text.
type gzipReader struct{ io.Reader }

func (g gzipReader) Read(data []byte) (int, error) {
	n, err := g.Reader.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedGzip(err)
	}
	return n, err
}

func damagedGzip(err error) error {
	return fault.Invalid("the gzip file is damaged or cut off: %v", err)
}

// maxLine allows for escapes, which in an export at most double a payload.
func (r *reader) maxLine() int { return 2*r.core.MaxPayload + lineOverhead }

func (r *reader) tooLong() error {
	return r.invalid(fmt.Errorf("%w: the %s has over %d bytes", fault.ErrTooLarge, r.unit, r.maxLine()))
}

// limit bounds what a decoder may read for one item, once its N has been renewed.
func (r *reader) limit(text io.Reader) (limited *io.LimitedReader, renew func()) {
	limited = &io.LimitedReader{R: text}
	return limited, func() { limited.N = int64(r.maxLine()) }
}

func (r *reader) begin(h header) {
	r.Parts, r.sum = append(r.Parts, h.part()), sha256.New()
}

func (r *reader) end() {
	r.last().Digest, r.sum = hex.EncodeToString(r.sum.Sum(nil)[:16]), nil
}

func (r *reader) last() *Part { return &r.Parts[len(r.Parts)-1] }

// emit passes on an item. With a tag, its Body becomes an entry.
func (r *reader) emit(item Item, tag string) error {
	if len(item.Key) > store.MaxNameSize {
		return r.invalid(fmt.Errorf("its key has %d bytes, and the limit is %d", len(item.Key), store.MaxNameSize))
	}
	if err := r.core.CheckSize(item.Body); err != nil {
		return r.invalid(err)
	}
	if tag != "" {
		item.Body = compat.Entry{Tag: tag, Payload: item.Body}.Bytes()
	}
	r.last().Items++
	item.Part, item.Position = len(r.Parts)-1, r.last().Items
	return r.use(item)
}

func (r *reader) emitRecord(rec record) error {
	item, tag, err := rec.restored(r.core.Session.Tags)
	if err != nil {
		return r.invalid(err)
	}
	return r.emit(Item{Restored: item}, tag)
}

func (r *reader) emitScheduled(s scheduled) error {
	item, err := s.restored(r.options)
	if err != nil {
		return r.invalid(err)
	}
	return r.emit(Item{Restored: item, Delayed: s.In.text != ""}, r.core.Session.Tags.Next())
}

// warn passes on the first warning of each kind that is not empty.
func (r *reader) warn(kind, warning string) {
	if warning == "" || r.options.Warn == nil || r.warned[kind] {
		return
	}
	if r.warned == nil {
		r.warned = map[string]bool{}
	}
	r.warned[kind] = true
	r.options.Warn(r.where() + ": " + warning)
}

func (r *reader) where() string { return fmt.Sprintf("%s %d", r.unit, r.number) }

func (r *reader) invalid(err error) error { return fault.InvalidAt(r.where(), err) }

var errNotText = errors.New("it is not UTF-8 text; save the file as UTF-8")

// isText refuses a NUL too, which shows UTF-16 with no byte-order mark.
func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }
