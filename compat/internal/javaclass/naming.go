package javaclass

import (
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
)

// namingStrategy returns the strategy that @JsonNaming or @EnumNaming names, if
// it is one of Jackson's own.
func namingStrategy(annotation *classfile.Annotation) (naming objectmapper.Naming, known bool) {
	class := annotation.Text("value")
	outer, strategy, _ := strings.Cut(class, "$")
	if class != "" && !strings.Contains(outer, ".jackson.databind.PropertyNamingStrateg") && !strings.HasSuffix(outer, ".jackson.databind.EnumNamingStrategies") {
		return objectmapper.CamelCase, false
	}
	for _, naming := range objectmapper.Namings {
		if strategy == naming.String()+"Strategy" {
			return naming, true
		}
	}
	return objectmapper.CamelCase, strategy == "" || strategy == "LowerCamelCaseStrategy"
}
