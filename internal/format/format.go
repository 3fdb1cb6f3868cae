// Package format describes how a queue's payloads are written, as the text that the
// queue's record keeps. docs/wire-format.md specifies that text. The package knows
// no codec, so importing it links none.
package format

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The values of Description.Codec.
const (
	Text          = "text" // StringCodec, and the codecs for numbers
	Jackson       = "jackson"
	MsgPack       = "msgpack"
	Kryo          = "kryo"
	Marshalling   = "marshalling"
	Serialization = "serialization"
)

// The settings that more than one package knows, and some of their values.
const (
	Content    = "content" // of a text or a String
	Nulls      = "nulls"
	References = "references"
	Strings    = "strings"
	Typing     = "typing"
	UUID       = "uuid"
	Version    = "version" // of Jackson

	JSON       = "json"    // a Content
	Integer    = "integer" // a Content
	Decimal    = "decimal" // a Content
	NoTyping   = "absent"
	UUIDFields = "fields" // a UUID of Kryo in Redisson 3.19.0
)

// StringClass is the Class of a queue of Java's strings.
const StringClass = "java.lang.String"

// Description is a format. Whatever it leaves out is unknown, and so agrees with anything.
type Description struct {
	// Codec has the compression first, if any: "kryo" or "lz4+kryo".
	Codec string `json:"codec"`
	// Class is the Java class of every payload that is not null.
	Class    string            `json:"class,omitempty"`
	Settings map[string]string `json:"settings,omitempty"`
	// Layouts has fingerprints for each class of a Kryo payload. A codec gives those that
	// it reads, the one that it writes first. A record has those that may be waiting.
	Layouts map[string][]string `json:"layouts,omitempty"`
	// Expected is set for a codec that reads several versions and writes none. It has
	// the layout of each, since any of them may be waiting. A record never has it.
	Expected map[string][]string `json:"expected,omitempty"`
	// Proven has the Fingerprint of each codec that has read the queue's items.
	Proven []string `json:"proven,omitempty"`
}

// Describer is a codec that knows its format.
type Describer interface{ DescribeFormat() string }

// Of returns a codec's format, which is unknown unless it is a Describer.
func Of(codec any) Description {
	if describer, ok := codec.(Describer); ok {
		return Parse(describer.DescribeFormat())
	}
	return Description{}
}

// Parse reads what Marshal wrote. Any other text is an unknown format, since a
// damaged record must not keep a queue shut.
func Parse(text string) Description {
	var d Description
	if json.Unmarshal([]byte(text), &d) != nil || !d.Known() {
		return Description{}
	}
	return d
}

// Marshal returns the same text for equal descriptions, and "" for an unknown format.
func (d Description) Marshal() string {
	if !d.Known() {
		return ""
	}
	text, _ := json.Marshal(d) // strings cannot fail
	return string(text)
}

// Known reports whether d says anything.
func (d Description) Known() bool { return d.Codec != "" }

// IsProven reports whether a record's format has read the queue's items. One that has
// only been written may be a wrong guess.
func (d Description) IsProven() bool { return len(d.Proven) > 0 }

// Split returns the compression, such as "lz4+" or "", and the codec inside it.
func (d Description) Split() (compression, codec string) {
	i := strings.LastIndexByte(d.Codec, '+') + 1
	return d.Codec[:i], d.Codec[i:]
}

// With returns a copy of d that has a setting.
func (d Description) With(setting, value string) Description {
	settings := map[string]string{}
	maps.Copy(settings, d.Settings)
	settings[setting], d.Settings = value, settings
	return d
}

// Inside returns d as it is inside a compression, such as "lz4".
func (d Description) Inside(compression string) Description {
	if d.Known() {
		d.Codec = compression + "+" + d.Codec
	}
	return d
}

// String is for messages: "lz4+kryo of com.shop.Order". The text comes from Redis,
// so anything unprintable is escaped.
func (d Description) String() string {
	switch {
	case d.Class != "":
		return printable(d.Codec + " of " + d.Class)
	case d.Settings[Content] != "":
		return printable(d.Codec + " (" + d.Settings[Content] + ")")
	}
	return printable(d.Codec)
}

func printable(text string) string {
	quoted := fmt.Sprintf("%.200q", text)
	return quoted[1 : len(quoted)-1]
}

// plain returns d with Jackson's JSON without class names as the text that it is.
func (d Description) plain() Description {
	if compression, codec := d.Split(); codec == Jackson && d.Settings[Typing] == NoTyping {
		d.Codec = compression + Text
		return d.With(Content, JSON)
	}
	return d
}

// Conflict returns the first reason why a consumer of the queue's format could not
// read what is written in format d, or nil if none is known.
func (d Description) Conflict(queue Description) error {
	own, theirs := d.plain(), queue.plain()
	_, codec := own.Split()
	switch {
	case !d.Known() || !queue.Known():
		return nil
	case own.Codec != theirs.Codec && d.Codec != queue.Codec,
		own.Class != theirs.Class && own.Class != "" && theirs.Class != "" && codec != Text:
		return fmt.Errorf("the queue's format is %v, not %v", queue, d)
	case own.Codec != theirs.Codec:
		own, theirs = d, queue // their typings differ
	}
	for _, name := range slices.Sorted(maps.Keys(own.Settings)) {
		value, other := own.Settings[name], theirs.Settings[name]
		if other != "" && other != value && !own.readsEither(name, other) {
			return fmt.Errorf("the queue's format is %v with %s, not %s", queue, printable(name+"="+other), printable(name+"="+value))
		}
	}
	return nil
}

// readsEither reports whether Java, with a setting as the queue has it, also reads
// what is written in format d.
func (d Description) readsEither(setting, queue string) bool {
	switch value := d.Settings[setting]; setting {
	case Nulls, Strings:
		return true
	case Version:
		return d.Settings[Typing] == NoTyping
	case Content: // a number is JSON too
		return value == Integer || value == Decimal && queue == JSON
	}
	return false
}

// Learn returns what a record that holds d should hold, once a codec has written or read
// an item. A guess neither changes a proven format nor becomes part of one. Every layout
// is kept, since its items may be waiting.
func (d Description) Learn(codec Description) Description {
	var learned Description
	switch {
	case !codec.Known():
		return d
	case d.IsProven() == codec.IsProven():
		learned = codec.Merge(d)
	case d.IsProven():
		learned = d
	default:
		learned = codec
	}
	learned.Layouts = unionOfLayouts(d.Layouts, codec.Layouts)
	return learned
}

// Merge returns all that d and recorded say, or only d if they conflict.
func (d Description) Merge(recorded Description) Description {
	if !recorded.Known() || d.Conflict(recorded) != nil {
		return d
	}
	merged := recorded
	if _, codec := d.Split(); codec != Text { // which says the least
		merged.Codec, merged.Class = d.Codec, d.Class
	}
	for name, value := range d.Settings {
		merged = merged.With(name, cmp.Or(recorded.Settings[name], value))
	}
	merged.Layouts, merged.Proven = unionOfLayouts(recorded.Layouts, d.Layouts), union(recorded.Proven, d.Proven)
	return merged
}

func unionOfLayouts(earlier, later map[string][]string) map[string][]string {
	all := map[string][]string{}
	maps.Copy(all, earlier)
	for class, layouts := range later {
		all[class] = union(earlier[class], layouts)
	}
	return all
}

// Written returns a codec's description with only the layouts that it writes, or expects.
func (d Description) Written() Description {
	if d.Expected != nil {
		d.Layouts, d.Expected = d.Expected, nil
		return d
	}
	read := d.Layouts
	d.Layouts = map[string][]string{}
	for class, layouts := range read {
		d.Layouts[class] = layouts[:min(len(layouts), 1)]
	}
	return d
}

// UnreadLayout returns a class of which a recorded layout is not among a codec's, or "".
// Kryo writes no field names, so such items may well decode, to wrong values.
func (d Description) UnreadLayout(recorded Description) (class string) {
	for _, class := range slices.Sorted(maps.Keys(d.Layouts)) {
		for _, layout := range recorded.Layouts[class] {
			if !slices.Contains(d.Layouts[class], layout) {
				return class
			}
		}
	}
	return ""
}

// union keeps only the latest, so that the record of a long-lived queue stays small.
func union(earlier, later []string) []string {
	const kept = 16
	all := slices.Clone(earlier)
	for _, text := range later {
		if !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	return all[max(len(all)-kept, 0):]
}
