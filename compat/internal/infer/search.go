package infer

import (
	"cmp"
	"errors"
	"reflect"
	"regexp"
	"slices"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classtype"
	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/proof"
	"github.com/rdelay/rdelay/compat/internal/schema"
	kryosearch "github.com/rdelay/rdelay/compat/internal/search"
	"github.com/rdelay/rdelay/compat/internal/typed"
)

// search is one request, for one root class.
//
// There are too many candidates to try each on a whole sample. So they compete on a few
// witnesses, and only the winner meets the rest. A payload on which it shows a new
// difference becomes a witness, and they compete again.
type search struct {
	*Request

	root      string
	types     []*classtype.StandIns // for the current classes, then for each of Previous
	roots     []*schema.Type
	witnesses [][]byte
	rivals    []trial // of the last round, the best first
}

// maxCosmeticWitnesses bounds the rounds that are spent on a better spelling.
const maxCosmeticWitnesses = 12

func newSearch(r *Request, root string) (*search, error) {
	s := &search{Request: r, root: root}
	for i, loader := range slices.Concat([]*javaclass.Loader{r.Loader}, r.Previous) {
		types := classtype.NewStandIns(loader, r.Family, r.Subclasses, r.Omit)
		switch t, err := types.Root(root); {
		case err == nil:
			s.types, s.roots = append(s.types, types), append(s.roots, t)
		case i == 0:
			return nil, err
		}
	}
	return s, nil
}

func (s *search) run() (Candidate, error) {
	var best trial
	failed := 0
	for checked := 0; checked < len(s.Payloads); checked++ {
		payload := s.Payloads[checked]
		if s.witnesses != nil && !best.isSurprisedBy(payload, len(s.witnesses) < maxCosmeticWitnesses) {
			continue
		}
		s.witnesses = append(s.witnesses, payload)
		rivals := s.compete()
		if err := rivals[0].err; err != nil {
			if failed++; !s.ForWriting || 2*failed >= len(s.Payloads) || failed > maxCosmeticWitnesses || errors.Is(err, classtype.ErrSubclass) && !s.Subclasses {
				return Candidate{}, s.failure(rivals[0].failedOn, err)
			}
			s.Payloads, checked = slices.Concat(s.Payloads[:checked], s.Payloads[checked+1:]), checked-1
			if s.witnesses = s.witnesses[:len(s.witnesses)-1]; len(s.witnesses) == 0 {
				s.witnesses = nil
			}
			continue
		}
		if rivals[0].Candidate != best.Candidate {
			checked = -1 // the new winner has not met the earlier payloads
		}
		best, s.rivals = rivals[0], rivals
	}
	return best.Candidate, nil
}

// compete returns the candidates in the order of how well they fit the witnesses.
func (s *search) compete() (rivals []trial) {
	switch c := (Candidate{Family: s.Family}); s.Family {
	case compat.FormatJackson:
		rivals = s.competeMappers()
	case compat.FormatMsgPack:
		c.Mapper.MessagePack = true
		rivals = append(rivals, s.try(c))
		c.Mapper.UUIDClass = true
		rivals = append(rivals, s.try(c))
	case compat.FormatKryo:
		for _, c := range []Candidate{{}, {References: true}, {UUIDFields: true}} {
			c.Family = s.Family
			rivals = append(rivals, s.try(c))
		}
		if !slices.ContainsFunc(rivals, func(t trial) bool { return t.err == nil }) && !slices.ContainsFunc(s.Payloads, lacksReferenceMark) {
			return rivals[1:2] // whose failure is the one to tell
		}
	default:
		rivals = append(rivals, s.try(c))
	}
	slices.SortStableFunc(rivals, func(a, b trial) int {
		return cmp.Or(a.compare(b), cmp.Compare(len(a.Options()), len(b.Options())))
	})
	return rivals
}

func lacksReferenceMark(payload []byte) bool {
	_, rest := kryosearch.KryoClass(payload)
	return len(rest) == 0 || rest[0] != 1
}

// trial is how a candidate did on the witnesses.
type trial struct {
	Candidate

	versions []version
	// The counts of payloads that did not decode, and of differences that do and do not matter.
	unread, wrong, cosmetic int
	seen                    map[string]bool // the places of the cosmetic ones

	err      error // the first failure
	failedOn []byte
}

// version is a candidate with the types of one release.
type version struct {
	typed.Format

	schema *schema.Schema
}

// compare orders the better fit first.
func (t trial) compare(other trial) int {
	return cmp.Or(cmp.Compare(t.unread, other.unread), cmp.Compare(t.wrong, other.wrong), cmp.Compare(t.cosmetic, other.cosmetic))
}

// bind gives a candidate the stand-ins. A mapper is strict, since only Omit may leave a property out.
func (s *search) bind(c Candidate, survey func(*schema.Type, databind.Node)) (versions []version) {
	for i, types := range s.types {
		f := c.format(databind.NewOption(func(m *databind.Mapper) { m.Strict, m.Survey = true, survey }))
		mapped, _ := f.Map(reflect.TypeFor[any]()) // the settings are valid
		mapped.StandIn(s.roots[i], types.Find)
		versions = append(versions, version{f, mapped})
	}
	return versions
}

func (s *search) try(c Candidate) trial {
	t := trial{Candidate: c, versions: s.bind(c, nil), seen: map[string]bool{}}
	for _, payload := range s.witnesses {
		differences, err := t.prove(payload)
		if err != nil {
			t.unread++
		}
		for _, d := range differences {
			if t.matters(d) {
				t.wrong, err = t.wrong+1, cmp.Or(err, error(d))
			} else if d.Severity == proof.Cosmetic {
				t.cosmetic, t.seen[placeOf(d)] = t.cosmetic+1, true
			}
		}
		if t.err == nil && err != nil {
			t.err, t.failedOn = err, payload
		}
	}
	return t
}

// matters is false for a property that a strict mapper has skipped, which is on purpose.
func (t trial) matters(d proof.Difference) bool {
	isMapper := t.Family == compat.FormatJackson || t.Family == compat.FormatMsgPack
	return d.Severity > proof.Dropped || d.Severity == proof.Dropped && !isMapper
}

// prove returns the result of the first version that fits, or else of the current one.
func (t trial) prove(payload []byte) ([]proof.Difference, error) {
	differences, err := t.versions[0].prove(payload)
	if err != nil || slices.ContainsFunc(differences, t.matters) {
		for _, v := range t.versions[1:] {
			if earlier, err := v.prove(payload); err == nil && !slices.ContainsFunc(earlier, t.matters) {
				return earlier, nil
			}
		}
	}
	return differences, err
}

func (v version) prove(payload []byte) ([]proof.Difference, error) {
	value, err := v.decode(payload)
	if err != nil {
		return nil, err
	}
	return v.Compare(v.schema, payload, value)
}

func (v version) decode(payload []byte) (reflect.Value, error) {
	holder := v.schema.Root.Go
	if v.schema.Root.Dynamic != nil {
		holder = reflect.TypeFor[any]()
	} else if v.schema.Root.Pointer {
		holder = reflect.PointerTo(holder)
	}
	value := reflect.New(holder).Elem()
	return value, v.Decode(v.schema, payload, value)
}

// isSurprisedBy reports whether a payload shows a difference that no witness has.
func (t trial) isSurprisedBy(payload []byte, cosmeticToo bool) bool {
	differences, err := t.prove(payload)
	return err != nil || slices.ContainsFunc(differences, func(d proof.Difference) bool {
		return t.matters(d) || cosmeticToo && d.Severity == proof.Cosmetic && !t.seen[placeOf(d)]
	})
}

var index = regexp.MustCompile(`\[\d+\]`)

// placeOf is the same for all the elements of a list.
func placeOf(d proof.Difference) string { return index.ReplaceAllString(d.Path, "") }

// settle completes the winner with what takes the whole sample, or the whole of its classes.
func (s *search) settle(best Candidate) (_ Candidate, alternatives []Candidate, err error) {
	mapped := s.bind(best, nil)[0].schema
	mapped.Registered = s.types[0].Held()
	if s.Family == compat.FormatJackson {
		if best, err = s.settleTimes(best, mapped); err != nil {
			return best, nil, err
		}
	}
	if !s.ForWriting {
		checked := s.bind(best, nil)[0].schema
		checked.Registered = mapped.Registered
		return best, nil, checked.Check()
	}
	fits := func(c Candidate) bool {
		t := s.try(c)
		return t.unread+t.wrong == 0 && !slices.ContainsFunc(s.Payloads, func(p []byte) bool { return t.isSurprisedBy(p, false) })
	}
	variants := s.variants(best)
	if len(s.Expected) > 0 && fits(s.Expected[0]) {
		best, variants = s.Expected[0], s.Expected[1:]
	}
	for _, c := range variants {
		if c != best && !slices.Contains(alternatives, c) && fits(c) {
			alternatives = append(alternatives, c)
		}
	}
	return best, alternatives, nil
}

// variants returns the rivals that the name of a codec can choose, and the winner in
// another zone, since no payload shows that.
func (s *search) variants(best Candidate) (variants []Candidate) {
	if s.Family != compat.FormatJackson {
		for _, rival := range s.rivals {
			if !rival.UUIDFields { // of one release alone
				variants = append(variants, rival.Candidate)
			}
		}
		return variants
	}
	withUUID := best
	withUUID.Mapper.UUIDClass = true
	named := []Candidate{best, withUUID}
	if i := slices.IndexFunc(s.rivals, func(t trial) bool {
		return t.Mapper.Jackson3 != best.Mapper.Jackson3 && (t.Mapper.Typing == best.Mapper.Typing || t.Mapper.Typing == objectmapper.Stock)
	}); i >= 0 {
		named = append(named, s.rivals[i].Candidate)
	}
	for _, c := range named {
		elsewhere := c
		elsewhere.Mapper.DateZone, elsewhere.Mapper.Zone = otherZone, otherZone
		variants = append(variants, c, elsewhere)
	}
	return variants
}
