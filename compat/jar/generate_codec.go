package jar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/infer"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/structgen"
	"github.com/rdelay/rdelay/internal/format"
)

// Sample is some payloads that a Java program wrote to a queue, with what their bytes
// cannot show. Each field but Payloads is a flag of "rdelay gen", and an error asks for
// it by that name.
type Sample struct {
	Payloads [][]byte
	// Name is that of the codec's variable. The default is Codec.
	Name string
	// Zone is the time zone in which a Date is written as text, such as Asia/Shanghai or GMT+8.
	Zone string
	// MapperZone is what the mapper's setTimeZone is given, if that differs. It applies to
	// fields with a pattern of their own.
	MapperZone string
	// Patterns has Java's pattern for a class such as Date or LocalDateTime, where the
	// sample fits none of the usual ones, or more than one.
	Patterns map[string]string
}

// GenerateCodec is [Classpath.Generate] with a variable for the codec that wrote a
// sample. It returns only a codec that reads each payload and writes it back the same,
// and otherwise the first difference. Classes need naming only if the payloads do not,
// and for strings and numbers the classpath may be nil.
//
// The notes say what the sample has left unproven. They are in the source too.
func GenerateCodec(classpath *Classpath, pkg string, classes []string, sample Sample, opts ...Option) (source []byte, notes []string, err error) {
	g := codecGenerator{Options: generatorOptions(pkg, nil, opts), loader: classpath.loaderOrEmpty(), sample: sample}
	g.hasClasspath, g.Codec = classpath.check() == nil, &structgen.Codec{Name: cmp.Or(sample.Name, "Codec")}
	for _, class := range classes {
		g.Classes = append(g.Classes, structgen.BinaryName(g.loader, class))
	}
	if err = g.find(majorityOf(sample.Payloads)); err == nil {
		source, err = structgen.Generate(g.loader, g.Options)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("jar: %w", err)
	}
	return source, g.Codec.Notes, nil
}

type codecGenerator struct {
	structgen.Options

	loader       *javaclass.Loader
	hasClasspath bool
	sample       Sample
}

var compressorNames = map[string]string{"lz4": "LZ4", "lz4frame": "LZ4Frame", "snappy": "Snappy", "zstd": "Zstd"}

func (g *codecGenerator) find(m majority) error {
	switch {
	case len(m.payloads) > 0:
	case m.strays == 0:
		return errors.New("the sample has no item but null; have Java offer one")
	default:
		return fmt.Errorf("of the %d sampled items, most are damaged, of a codec that rdelay does not have, or of different codecs; compat.Bytes carries any payload unread", m.strays)
	}
	if g.Codec.Proven = len(m.payloads); m.strays > 0 {
		g.note("%d of the sampled items are damaged or of another codec, and were left out.", m.strays)
	}
	compression, _ := m.Split()
	for name := range strings.SplitSeq(strings.TrimSuffix(compression, "+"), "+") {
		if name != "" {
			g.Codec.Around = append(g.Codec.Around, "compress."+compressorNames[name]+"(")
		}
	}
	isText, isJSON := m.family() == compat.FormatUnknown, m.Settings[format.Content] == format.JSON
	switch wantsObjects := len(g.Classes) > 0 || isJSON && g.hasClasspath; {
	case isText && wantsObjects:
		return g.findObjects(compat.FormatJackson, m.payloads)
	case m.Class == format.StringClass && wantsObjects:
		return g.findInString(m)
	case isJSON:
		g.note("The strings are JSON. For structs, give gen the jar and the name of their class.")
	}
	if !isText {
		return g.findObjects(m.family(), m.payloads)
	}
	switch m.Settings[format.Content] {
	case format.Integer:
		g.Codec.Root, g.Codec.Call = schema.Long.Class(), "compat.Long"
		g.note("Every sampled item is an integer. If Java has StringCodec, and may offer other text, use compat.String().")
	case format.Decimal:
		g.Codec.Root, g.Codec.Call = schema.Double.Class(), "compat.Double"
	default:
		g.Codec.Root, g.Codec.Call = format.StringClass, "compat.String"
	}
	return nil
}

func (g *codecGenerator) note(text string, args ...any) {
	g.Codec.Notes = append(g.Codec.Notes, fmt.Sprintf(text, args...))
}

// findInString is for JSON that travels inside a Java String.
func (g *codecGenerator) findInString(m majority) error {
	outer, err := infer.Find(infer.Request{Loader: g.loader, Family: m.family(), Payloads: m.payloads})
	if err != nil {
		return err
	}
	g.Codec.Around = append(g.Codec.Around, fmt.Sprintf("compat.InString(%v.New[string](%s), ", outer.Family, strings.Join(outer.Options(), ", ")))
	g.Codec.Packages = append(g.Codec.Packages, outer.Family.String())
	return g.findObjects(compat.FormatJackson, m.texts())
}

func (g *codecGenerator) findObjects(family compat.Format, payloads [][]byte) error {
	request := infer.Request{
		Loader: g.loader, Previous: g.Previous, Family: family, Payloads: payloads, Classes: g.Classes, Subclasses: g.Subclasses, Omit: g.Omit,
	}
	if err := g.sample.addTo(&request); err != nil {
		return err
	}
	found, err := infer.Find(request)
	if err != nil {
		return g.explain(err, family, payloads[0])
	}
	if root := schema.Natural(found.Root); root != nil && root.Kind <= schema.Enum && len(g.Classes) > 0 {
		return fmt.Errorf("the items are of %s, which holds no %s", found.Root, javaclass.Printable(g.Classes[0]))
	}
	g.Subclasses = found.Subclasses
	g.Codec.Root, g.Codec.Family, g.Codec.Options = found.Root, family, found.Options()
	g.Codec.Call, g.Codec.Packages = family.String()+".New", append(g.Codec.Packages, family.String())
	// What the user has named may be in a field of type Object, though no sampled item has it.
	g.Codec.Held = slices.DeleteFunc(slices.Concat(found.Held, g.Classes), func(class string) bool { return class == found.Root && !slices.Contains(found.Held, class) })
	if unfilled := found.Unfilled; unfilled != nil {
		g.note("These fields are null or empty in every sampled item, so their names and forms are not proven: %s.", javaclass.Printable(strings.Join(unfilled, ", ")))
	}
	return nil
}

func (s Sample) addTo(r *infer.Request) error {
	for _, zone := range []struct {
		given string
		into  *string
	}{{s.Zone, &r.DateZone}, {s.MapperZone, &r.MapperZone}} {
		name, ok := objectmapper.ZoneName(zone.given)
		if _, err := schema.ParseZone(name); !ok || err != nil {
			return fmt.Errorf("%.80q is not a time zone like Asia/Shanghai, GMT+8 or UTC", zone.given)
		}
		*zone.into = name
	}
	r.Layouts = map[string]string{}
	for class, pattern := range s.Patterns {
		if !slices.Contains(infer.TimeClasses, class) {
			return fmt.Errorf("a pattern is for one of %s, not for %.80q", strings.Join(infer.TimeClasses, ", "), class)
		}
		var err error
		if r.Layouts[class], err = objectmapper.Layout(pattern); err != nil {
			return err
		}
	}
	return nil
}

// explain adds the step that cures an error.
func (g *codecGenerator) explain(err error, family compat.Format, payload []byte) error {
	unknown, isUnknown := errors.AsType[*infer.UnknownError](err)
	switch class := infer.ClassOf(family, payload); {
	case errors.Is(err, infer.ErrNoClass):
		return fmt.Errorf("%w; give its name as an argument, like com.shop.Order", err)
	case !g.hasClasspath && isMissing(err):
		return fmt.Errorf("the items hold objects, such as a %s; give the app's jar with --classpath", javaclass.Printable(class))
	case !isUnknown:
		return err
	case unknown.Missing == infer.DateZone:
		return fmt.Errorf("%w; give the zone of its date format, usually the JVM's, as in --zone Asia/Shanghai", err)
	case unknown.Missing == infer.MapperZone:
		return fmt.Errorf("%w; give --mapper-zone with the zone of the mapper's setTimeZone, or with UTC if there is no such call", err)
	default:
		return fmt.Errorf("%w; give Java's pattern, as in --pattern '%s=dd/MM/yyyy'", err, unknown.Missing)
	}
}
