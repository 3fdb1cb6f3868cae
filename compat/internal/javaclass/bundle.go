package javaclass

import (
	"errors"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/classpath"
)

// maxBundled limits what bundles add to one class or member. It also ends a loop of them.
const maxBundled = 64

// unbundle returns a copy of the class in which each annotation that is marked
// @JacksonAnnotationsInside is followed by those that it stands for.
func (l *Loader) unbundle(file *classfile.Class) (_ *classfile.Class, err error) {
	c := *file
	c.Fields, c.Methods = slices.Clone(c.Fields), slices.Clone(c.Methods)
	for _, members := range [][]classfile.Member{c.Fields, c.Methods} {
		for i := range members {
			if members[i].Annotations, err = l.withBundled(members[i].Annotations); err != nil {
				return nil, err
			}
		}
	}
	c.Annotations, err = l.withBundled(c.Annotations)
	return &c, err
}

func (l *Loader) withBundled(own classfile.Annotations) (classfile.Annotations, error) {
	all, limit := slices.Clip(own), len(own)+maxBundled
	for i := 0; i < len(all) && len(all) < limit; i++ {
		if strings.HasPrefix(all[i].Class, "com.fasterxml.") {
			continue
		}
		switch bundle, err := l.Path.Load(all[i].Class); {
		case errors.Is(err, classpath.ErrMissing): // Java ignores such an annotation too
		case err != nil:
			return nil, err
		case jackson(bundle.Annotations, "JacksonAnnotationsInside") != nil:
			all = append(all, bundle.Annotations[:min(len(bundle.Annotations), limit-len(all))]...)
		}
	}
	return all, nil
}
