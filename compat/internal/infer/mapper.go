package infer

import (
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
)

// dialects are the ways to arrange an object, the most common first.
var dialects = func() (all []objectmapper.Settings) {
	for _, typing := range []objectmapper.Typing{
		objectmapper.Stock, objectmapper.Absent, objectmapper.Property, objectmapper.WrapperArray,
		objectmapper.EverythingProperty, objectmapper.EverythingWrapperArray,
	} {
		all = append(all, objectmapper.Settings{Typing: typing, JavaTime: true}, objectmapper.Settings{Typing: typing, Jackson3: true})
		if typing != objectmapper.Stock {
			all = append(all, objectmapper.Settings{Typing: typing, JavaTime: true, PlainMapper: true})
		}
	}
	return all
}()

// competeMappers returns the best settings for each dialect that decodes the witnesses.
// If none does, it returns the one that came closest.
func (s *search) competeMappers() (rivals []trial) {
	var closest trial
	furthest := -1
	for _, dialect := range dialects {
		for _, naming := range objectmapper.Namings {
			c := Candidate{Family: compat.FormatJackson, Mapper: dialect}
			c.Mapper.Naming = naming
			seen := s.survey(c, s.witnesses)
			if seen.err == nil {
				c.Mapper = s.withTimes(c.Mapper, seen)
				rivals = append(rivals, s.improve(s.try(c), seen))
				break
			}
			if seen.values > furthest {
				closest, furthest = trial{Candidate: c, unread: 1, err: seen.err, failedOn: seen.failedOn}, seen.values
			}
		}
	}
	if rivals == nil {
		return []trial{closest}
	}
	return rivals
}

// improve changes one setting at a time. It keeps a change that fits better, or that
// fits as well with fewer options.
func (s *search) improve(best trial, seen *survey) trial {
	for _, change := range s.changes(best.Mapper, seen) {
		c := best.Candidate
		if change(&c.Mapper); c == best.Candidate {
			continue
		}
		isSimpler := len(c.Options()) < len(best.Options())
		if !isSimpler && best.err == nil && best.cosmetic == 0 {
			continue
		}
		if t := s.try(c); t.compare(best) < 0 || t.compare(best) == 0 && isSimpler {
			best = t
		}
	}
	return best
}

type change = func(*objectmapper.Settings)

// changes starts with those that decoding depends on, since a payload that does not
// decode shows none of its other differences.
func (s *search) changes(start objectmapper.Settings, seen *survey) []change {
	var changes []change
	for _, form := range []objectmapper.EnumForm{objectmapper.EnumName, objectmapper.EnumToString, objectmapper.EnumOrdinal} {
		changes = append(changes, func(m *objectmapper.Settings) { m.Enums = form })
	}
	changes = append(changes,
		func(m *objectmapper.Settings) { m.Millis = true },
		func(m *objectmapper.Settings) { m.Timestamps = m.Jackson3 },
		func(m *objectmapper.Settings) { m.UUIDClass = m.Typing != objectmapper.Absent },
		func(m *objectmapper.Settings) { m.TypedUUID = m.Typing == objectmapper.Absent },
		func(m *objectmapper.Settings) { m.OmitNulls = true },
		func(m *objectmapper.Settings) { m.NoParameterNames = true },
	)
	for _, numbers := range []objectmapper.Numbers{objectmapper.Long, objectmapper.PrimitiveLong, objectmapper.BigDecimal, objectmapper.BigInteger} {
		changes = append(changes, func(m *objectmapper.Settings) { m.Strings |= numbers })
	}
	return append(changes, s.timeChanges(start, seen)...)
}
