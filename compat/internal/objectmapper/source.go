package objectmapper

import (
	"cmp"
	"fmt"
	"strings"
)

// The names of the constants in package jackson.
var (
	typingNames = [...]string{"", "ClassAsProperty", "ClassAsWrapperArray", "ClassAbsent", "EverythingAsProperty", "EverythingAsWrapperArray"}
	enumNames   = [...]string{"", "EnumName", "EnumToString", "EnumOrdinal"}
	numberNames = [...]string{"Long", "PrimitiveLong", "BigDecimal", "BigInteger"}
	timeNames   = [TimeClasses]string{"Instant", "LocalDate", "LocalDateTime", "LocalTime", "OffsetDateTime", "ZonedDateTime"}
)

func (c TimeClass) String() string { return timeNames[c] }

// Check refuses a value that none of the constants has.
func (s *Settings) Check() error {
	switch {
	case s.Typing < 0 || int(s.Typing) >= len(typingNames):
		return fmt.Errorf("%d is not a Typing", s.Typing)
	case s.Naming < 0 || int(s.Naming) >= len(Namings):
		return fmt.Errorf("%d is not a Naming, such as SnakeCase", s.Naming)
	case s.Enums < 0 || int(s.Enums) >= len(enumNames):
		return fmt.Errorf("%d is not an EnumForm, such as EnumToString", s.Enums)
	case s.Strings < 0 || s.Strings >= 1<<len(numberNames):
		return fmt.Errorf("%d is not a set of Numbers, such as Long|PrimitiveLong", s.Strings)
	}
	return nil
}

// Source returns the options that give these settings, as Go source. It needs only
// package jackson, or package msgpack.
func (s Settings) Source() (options []string) {
	pkg := "jackson."
	if s.MessagePack {
		pkg = "msgpack."
	}
	add := func(set bool, format string, args ...any) {
		if set {
			options = append(options, pkg+fmt.Sprintf(format, args...))
		}
	}
	var numbers []string
	for i, name := range numberNames {
		if s.Strings&(1<<i) != 0 {
			numbers = append(numbers, pkg+name)
		}
	}
	add(s.Jackson3, "WithJackson3()")
	add(s.PlainMapper, "WithPlainMapper()")
	add(s.Typing != Stock && (!s.PlainMapper || s.Typing != Absent), "WithTyping(jackson.%s)", typingNames[s.Typing])
	add(s.UUIDClass, "WithUUIDClass()")
	add(s.TypedUUID, "WithTypedUUIDClass()")
	add(s.Naming != CamelCase, "WithNaming(jackson.%s)", s.Naming)
	add(s.NoParameterNames, "WithoutParameterNames()")
	add(s.OmitNulls, "WithoutNulls()")
	add(s.Enums != DefaultEnums, "WithEnums(jackson.%s)", enumNames[s.Enums])
	add(s.Strings != 0, "WithNumbersAsStrings(%s)", strings.Join(numbers, "|"))
	add(s.JavaTime, "WithJavaTimeModule()")
	add(s.Timestamps, "WithTimestamps()")
	add(s.Millis, "WithMillis()")
	add(s.DateLayout != "", "WithDateFormat(%q, jackson.Zone(%q))", s.DateLayout, cmp.Or(s.DateZone, s.Zone, "UTC"))
	for class, layout := range s.Layouts {
		add(layout != "", "WithTimeFormat(jackson.%s, %q)", TimeClass(class), layout)
	}
	add(s.Zone != "", "WithZone(jackson.Zone(%q))", s.Zone)
	return options
}
