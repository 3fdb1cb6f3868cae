package jar

import (
	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/infer"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/typed"
	"github.com/rdelay/rdelay/internal/format"
)

// objectCodecs returns each codec by its name. An app whose classes hold the
// types of java.time must have given Jackson the module for them.
func objectCodecs() map[string]typed.Format {
	codecs := map[string]typed.Format{}
	for family := range infer.Families {
		for _, c := range infer.AllDescribed(format.Description{Codec: family}) {
			codecs[c.Name()] = c.Format()
		}
	}
	return codecs
}

// loaderOrEmpty takes nil for a classpath with no classes.
func (c *Classpath) loaderOrEmpty() *javaclass.Loader {
	if c.check() == nil {
		return c.loader
	}
	empty, _ := classpath.Open() // only an entry can fail
	return &javaclass.Loader{Path: empty}
}
