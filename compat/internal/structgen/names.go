package structgen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/javatext"
)

// names are the identifiers of one scope.
type names map[string]bool

// claim returns name, with a number if it is taken.
func (n names) claim(name string) string {
	free := name
	for i := 2; n[free]; i++ {
		free = name + strconv.Itoa(i)
	}
	n[free] = true
	return free
}

// forParams returns names for a class's type parameters that hide no type.
func (n names) forParams(c *javaclass.Class) []string {
	own := make(names)
	params := make([]string, len(c.Params))
	for i, p := range c.Params {
		for params[i] == "" || n[params[i]] {
			params[i] = own.claim(exported(p.Name))
		}
	}
	return params
}

// methodNames are not free for fields.
func methodNames() names {
	return names{
		"JavaClass": true, "JavaFinal": true, "JavaRecord": true, "JavaSerialVersionUID": true,
		"JavaFields": true, "JavaFieldClasses": true, "JavaUnsupported": true, "JavaTypeName": true,
		"JavaVersions": true, "JavaPlausible": true, "UpgradeJava": true, "DowngradeJava": true,
	}
}

// nameAll gives each type its class's simple name. Where those collide, all of
// them take on the names of enclosing classes and packages until they differ.
func (g *generator) nameAll() {
	bySimpleName := make(map[string][]*decl)
	var derived []*decl
	for _, d := range g.decls {
		if d.heir != nil || d.iface && !isInterface(d.class) {
			derived = append(derived, d)
		} else {
			d.name = qualified(d.class, 0)
			bySimpleName[d.name] = append(bySimpleName[d.name], d)
		}
	}
	var colliding []*decl
	for name, group := range bySimpleName {
		if g.names[name] = len(group) == 1; len(group) == 1 {
			continue
		}
		colliding = append(colliding, group...)
		for parts, distinct := 1, 0; distinct < len(group) && parts < 16; parts++ {
			seen := make(names)
			for _, d := range group {
				d.name = qualified(d.class, parts)
				seen[d.name] = true
			}
			distinct = len(seen)
		}
	}
	slices.SortFunc(colliding, func(a, b *decl) int { return cmp.Compare(a.class.Name, b.class.Name) })
	for _, d := range colliding {
		d.name = g.names.claim(d.name)
	}
	for _, d := range derived {
		if d.iface {
			d.name = g.names.claim("Any" + g.nameOf(d.class))
		} else {
			d.name = g.names.claim(g.nameOf(d.class) + "Of" + g.nameOf(d.heir))
		}
	}
	for _, d := range g.decls {
		if d.iface {
			d.list = g.names.claim(g.nameOf(d.class) + "Classes")
		}
	}
}

func (g *generator) nameOf(c *javaclass.Class) string {
	if d := g.byKey[declKey{class: c, iface: isInterface(c)}]; d != nil {
		return d.name
	}
	return qualified(c, 0)
}

// qualified returns a class's simple name after that many of the names around it.
func qualified(c *javaclass.Class, parts int) string {
	outer, ok := strings.CutSuffix(c.Name, c.SimpleName)
	simple := c.SimpleName
	if !ok || simple == "" {
		dot := strings.LastIndexByte(c.Name, '.') + 1
		outer, simple = c.Name[:dot], c.Name[dot:]
	}
	around := strings.FieldsFunc(outer, func(r rune) bool { return r == '.' || r == '$' })
	var name strings.Builder
	for _, part := range around[max(len(around)-parts, 0):] {
		name.WriteString(javatext.Capitalize(part))
	}
	return identifier(name.String() + javatext.Capitalize(simple))
}

var initialisms = map[string]string{
	"Api": "API", "Html": "HTML", "Http": "HTTP", "Https": "HTTPS", "Id": "ID", "Ids": "IDs", "Ip": "IP", "Json": "JSON",
	"Sku": "SKU", "Sms": "SMS", "Sql": "SQL", "Ttl": "TTL", "Uid": "UID", "Uri": "URI", "Url": "URL", "Urls": "URLs",
	"Uuid": "UUID", "Xml": "XML",
}

// exported turns the name of a field into Go's style: orderId and order_id are OrderID.
func exported(name string) string { return identifier(joined(name)) }

func joined(name string) string {
	var out strings.Builder
	for _, word := range words(name) {
		word = javatext.Capitalize(word)
		out.WriteString(cmp.Or(initialisms[word], word))
	}
	return out.String()
}

// constantName turns the constant NOT_PAID of Status into StatusNotPaid.
func constantName(enum, constant string) string {
	if constant == strings.ToUpper(constant) {
		constant = strings.ToLower(constant)
	}
	return enum + joined(constant)
}

// words splits a name before each capital, and at whatever is no letter or digit.
func words(name string) (list []string) {
	for _, run := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start := 0
		for i, r := range run {
			if i > start && unicode.IsUpper(r) {
				list, start = append(list, run[start:i]), i
			}
		}
		list = append(list, run[start:])
	}
	return list
}

// identifier drops what Go does not allow in a name, and makes sure that it is exported.
func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return -1
	}, name)
	if strings.IndexFunc(name, unicode.IsUpper) != 0 {
		return "X" + name
	}
	return name
}
