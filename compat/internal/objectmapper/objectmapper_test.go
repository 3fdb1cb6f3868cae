package objectmapper_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestNamings(t *testing.T) {
	var fields, constants []string
	for _, naming := range objectmapper.Namings {
		fields, constants = append(fields, naming.Apply("myURLPath")), append(constants, naming.ApplyToConstant("IN_TRANSIT"))
	}
	te.Equal(t, "fields", strings.Join(fields, " "), "myURLPath my_urlpath MY_URLPATH MyURLPath myurlpath my-url-path my.url.path")
	te.Equal(t, "constants", strings.Join(constants, " "), "inTransit in_transit IN_TRANSIT InTransit intransit in-transit in.transit")
	te.Equal(t, "an odd constant", objectmapper.SnakeCase.ApplyToConstant("myURL_x__Y_"), "myurl_xy")
}

func TestNames(t *testing.T) {
	lombok, kotlin := objectmapper.Traits{Getter: "isAutoPay", Private: true}, objectmapper.Traits{Param: "auto_pay"}
	for _, c := range []struct {
		settings objectmapper.Settings
		traits   objectmapper.Traits
		want     string
	}{
		{objectmapper.Settings{Naming: objectmapper.SnakeCase}, objectmapper.Traits{Fixed: true}, "isAutoPay"},
		{objectmapper.Settings{Naming: objectmapper.SnakeCase}, lombok, "is_auto_pay auto_pay"},
		{objectmapper.Settings{Jackson3: true}, lombok, "autoPay"},
		{objectmapper.Settings{Jackson3: true}, objectmapper.Traits{Getter: "isAutoPay", GetterName: "pay"}, "isAutoPay pay"},
		{objectmapper.Settings{}, objectmapper.Traits{Getter: "getAutoPay", Private: true}, "isAutoPay"},
		{objectmapper.Settings{PlainMapper: true}, objectmapper.Traits{Getter: "getAutoPay", Private: true}, "autoPay"},
		{objectmapper.Settings{Naming: objectmapper.KebabCase}, kotlin, "auto_pay"},
		{objectmapper.Settings{Naming: objectmapper.KebabCase, NoParameterNames: true}, kotlin, "is-auto-pay"},
	} {
		te.Equal(t, fmt.Sprintf("%+v", c.traits), strings.Join(c.settings.Names("isAutoPay", c.traits).Written, " "), c.want)
	}
}

func TestGuardGroupsSpellings(t *testing.T) {
	var g objectmapper.Guard
	paid, issuer, isbn := g.Add("isPaid"), g.Add("issuer"), g.Add("ISBN")
	te.Equal(t, "the group of a twin", g.Add("paid"), paid)
	for property, want := range map[string]int{"IS_PAID": paid, "ispaid": paid, "Paid": paid, "is-issuer": issuer, "i.s.b.n": isbn, "suer": -1, "bn": -1, "unpaid": -1} {
		got, ok := g.Near(property)
		if !ok {
			got = -1
		}
		te.Equal(t, property, got, want)
	}
}

func TestTallyOfAWideStruct(t *testing.T) {
	var g objectmapper.Guard
	var tally objectmapper.Tally
	for i := range 200 {
		if group := g.Add(fmt.Sprint("field", i)); i != 130 {
			tally.Fill(group)
		}
	}
	tally.Miss(g.Near("field_66"))
	_, found := tally.NearMiss(&g)
	te.Equal(t, "a miss of a field that is filled", found, false)
	tally.Miss(g.Near("field_130"))
	group, _ := tally.NearMiss(&g)
	te.Equal(t, "the empty field", group, 130)
}

func TestLayout(t *testing.T) {
	te.Equal(t, "layout", te.Must(objectmapper.Layout("yyyy-MM-dd'T'HH:mm:ss.SSSXXX")), "2006-01-02T15:04:05.000Z07:00")
	for _, pattern := range []string{"yyyy-ww", "Ms", "'today'"} {
		if layout, err := objectmapper.Layout(pattern); err == nil {
			t.Errorf("%s gives %s", pattern, layout)
		}
	}
}

func TestSource(t *testing.T) {
	s := objectmapper.Settings{Typing: objectmapper.EverythingProperty, Naming: objectmapper.SnakeCase, Strings: objectmapper.Long | objectmapper.BigDecimal, DateLayout: "2006", Zone: "GMT+8"}
	s.Layouts[objectmapper.LocalDate] = "02/01/2006"
	te.Equal(t, "options", s.Source(), []string{
		"jackson.WithTyping(jackson.EverythingAsProperty)", "jackson.WithNaming(jackson.SnakeCase)",
		"jackson.WithNumbersAsStrings(jackson.Long|jackson.BigDecimal)", `jackson.WithDateFormat("2006", jackson.Zone("GMT+8"))`,
		`jackson.WithTimeFormat(jackson.LocalDate, "02/01/2006")`, `jackson.WithZone(jackson.Zone("GMT+8"))`,
	})
}
