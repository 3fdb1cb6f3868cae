package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const maxOffset = 18 * 60 * 60 // of Java's ZoneOffset, in seconds

// The binary formats write an offset as one byte.
const (
	OffsetUnit   = 15 * 60 // the byte counts these
	OffsetInFull = 127     // or it is this, and the seconds follow
)

func errOffset(seconds int) error {
	return fmt.Errorf("an offset of %d seconds is beyond Java's 18 hours", seconds)
}

// Moment checks the parts of an OffsetDateTime and returns it in UTC.
func (l Local) Moment(offset int) (time.Time, error) {
	if offset < -maxOffset || offset > maxOffset {
		return time.Time{}, errOffset(offset)
	}
	at, err := l.Time()
	return at.Add(-time.Duration(offset) * time.Second), err
}

// AtOffset is Moment in the offset's own zone.
func (l Local) AtOffset(seconds int) (time.Time, error) {
	at, err := l.Moment(seconds)
	if err != nil || seconds == 0 {
		return at, err
	}
	return at.In(time.FixedZone("", seconds)), nil
}

// InZone returns the ZonedDateTime that shows l in the zone with Java's ID. As in
// Java, a time that the zone shows twice is the earlier one.
func (l Local) InZone(id string) (time.Time, error) {
	zone, err := LoadZone(id)
	if err != nil {
		return time.Time{}, err
	}
	shown, err := l.Time()
	if err != nil {
		return time.Time{}, err
	}
	at := time.Date(l[0], time.Month(l[1]), l[2], l[3], l[4], l[5], l[6], zone)
	_, before := shown.Add(-36 * time.Hour).In(zone).Zone()
	if earlier := shown.Add(-time.Duration(before) * time.Second).In(zone); LocalOf(earlier) == l || LocalOf(at) != l {
		return earlier, nil
	}
	return at, nil
}

// OffsetID is ZoneOffset.getId: "Z", "+08:00" or "-00:44:30".
func OffsetID(seconds int) string {
	if seconds == 0 {
		return "Z"
	}
	sign := '+'
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	return strings.TrimSuffix(fmt.Sprintf("%c%02d:%02d:%02d", sign, seconds/3600, seconds/60%60, seconds%60), ":00")
}

// ZoneID returns the ID of a ZonedDateTime's zone, and whether that is a region
// rather than a bare offset. A location that Java would not know by its name,
// such as time.Local, gives its offset.
func ZoneID(at time.Time) (id string, region bool) {
	_, offset := at.Zone()
	name := at.Location().String()
	if zone, err := LoadZone(name); err == nil && name != OffsetID(offset) && !slices.Contains(unknownToJava, name) {
		if _, same := at.In(zone).Zone(); same == offset {
			return name, true
		}
	}
	return OffsetID(offset), false
}

// unknownToJava lists the names in a zone database that ZoneId.of rejects or
// spells otherwise.
var unknownToJava = []string{"EST", "MST", "HST", "ROC", "GMT+0", "GMT-0", "Factory"}

var (
	offsetSyntax = regexp.MustCompile(`^(?:UTC|GMT|UT)?([+-])(\d\d):([0-5]\d)(?::([0-5]\d))?$`)
	regionSyntax = regexp.MustCompile(`^[A-Z][\w+-]{1,30}(/[A-Z][\w+-]{0,30}){0,2}$`)

	zulu = time.FixedZone("Z", 0)

	// zones has a *time.Location by its ID: at most the zone database, and the
	// offsets of whole quarters of an hour.
	zones sync.Map
)

// LoadZone returns the location for a ZoneId. Its name is the ID, so that
// ZoneID gives that back.
func LoadZone(id string) (*time.Location, error) {
	switch id {
	case "UTC":
		return time.UTC, nil
	case "Z":
		return zulu, nil
	case "UT", "GMT":
		return time.FixedZone(id, 0), nil
	}
	if zone, ok := zones.Load(id); ok {
		return zone.(*time.Location), nil
	}
	if parts := offsetSyntax.FindStringSubmatch(id); parts != nil {
		seconds := 0
		for _, part := range parts[2:] {
			n, _ := strconv.Atoi(part) // 0 for seconds that are left out
			seconds = 60*seconds + n
		}
		if seconds > maxOffset {
			return nil, errOffset(seconds)
		}
		if parts[1] == "-" {
			seconds = -seconds
		}
		zone := time.FixedZone(strings.Clone(id), seconds)
		if seconds%OffsetUnit == 0 {
			zones.Store(zone.String(), zone)
		}
		return zone, nil
	}
	if !regionSyntax.MatchString(id) || id == "Local" {
		return nil, fmt.Errorf("%.60q is not the ID of a zone", id)
	}
	id = strings.Clone(id) // it may be part of a payload
	zone, err := time.LoadLocation(id)
	if err != nil {
		return nil, fmt.Errorf("%w; if this machine has no zone database, import time/tzdata", err)
	}
	zones.Store(id, zone)
	return zone, nil
}
