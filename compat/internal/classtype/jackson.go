package classtype

import (
	"sync"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// subtypes returns schema.Dynamic's Subtypes, which is nil unless Jackson finds
// @JsonTypeInfo on the declared class.
func (m *Mapper) subtypes(declared *classfile.Type, bind func(string) (*schema.Type, error)) func() ([]*schema.Type, error) {
	if m.view != javaclass.Jackson || javaclass.InJDK(declared.Name) {
		return nil
	}
	c, err := m.loader.Load(declared.Name) // binding a value reports an error
	if err != nil {
		return nil
	}
	if name, _ := c.TypeName(); name == nil {
		return nil
	}
	return sync.OnceValues(func() (types []*schema.Type, _ error) {
		names, err := m.loader.Path.Subtypes(c.Name)
		for _, name := range append(names, c.Name) {
			// One that is abstract, or cannot be carried, fails only a payload that holds it.
			if t, err := bind(name); err == nil && t.Struct != nil && t.Struct.TypeName != nil {
				types = append(types, t)
			}
		}
		return types, err
	})
}

// fieldless returns the properties that Jackson may write with no field behind them.
func (m *Mapper) fieldless(c *javaclass.Class) (names []string) {
	properties := m.loader.Properties(c)
	for level := range c.Chain() {
		names = append(names, c.Computed(level, properties)...)
	}
	for _, p := range properties {
		if p.Field == nil {
			names = append(names, p.Name)
		}
	}
	return names
}
