//go:build integration

package gen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// family writes one Java package of random classes, which its root class reaches.
type family struct {
	*rand.Rand
	pkg   string
	files map[string]string

	// Some codecs cannot carry these, so most families do without each.
	javaTime, records, polymorphic bool

	enums, plain, rare []string
	generics           map[string]int // the number of type parameters
	unusedNames        []string
	nested             strings.Builder // classes inside the root
}

var (
	primitives = strings.Fields("boolean byte short char int long float double")
	boxes      = strings.Fields("Boolean Byte Short Character Integer Long Float Double")
	values     = strings.Fields("String String Long Integer BigDecimal BigInteger UUID Date TimeUnit byte[]")
	javaTimes  = strings.Fields("Instant LocalDate LocalDateTime LocalTime OffsetDateTime ZonedDateTime Duration DayOfWeek")
	lists      = strings.Fields("List List List Collection ArrayList LinkedList Deque Vector CopyOnWriteArrayList")
	sets       = strings.Fields("Set HashSet LinkedHashSet TreeSet SortedSet")
	mapClasses = strings.Fields("Map Map Map HashMap LinkedHashMap TreeMap SortedMap ConcurrentHashMap Hashtable")

	// No two are equal without their case and punctuation, which is how the two sides pair fields.
	fieldNames = strings.Fields(`id orderId userID URL httpServer a B type func range javaClass name value x1 x10 x2 order_no _hidden
		$ref isPaid sku skuIds Zebra größe 名称 createdAt amount items next owner tags data map string count total note TTL key level
		from until ratio flags extra payload status code retries channel region`)
)

func pick[T any](f *family, from []T) T { return from[f.IntN(len(from))] }

func (f *family) oneIn(n int) bool { return f.IntN(n) == 0 }

// randomFamily returns the source files of the package fN, with the root class RootN.
func randomFamily(seed uint64, n int) map[string]string {
	f := &family{
		Rand: rand.New(rand.NewPCG(seed, uint64(n))), pkg: fmt.Sprint("f", n), files: map[string]string{}, generics: map[string]int{},
		javaTime: n%3 == 1, records: n%4 == 2, polymorphic: n%5 < 2,
	}
	root := fmt.Sprint("Root", n)
	f.enum("Status")
	f.enum("Level")
	f.class("Item", "", "", 3)
	f.class("Box", "<T>", "", 2)
	f.plain, f.generics["Box"] = append(f.plain, "Item"), 1
	f.declare("Money", "final class Money implements Serializable {\n"+f.members(3, nil)+"}")
	f.plain = append(f.plain, "Money")
	f.class("Pair", "<A, B>", "", 2)
	f.generics["Pair"] = 2
	f.declare("Holder", "class Holder<T extends Item> implements Serializable {\npublic T "+f.name()+";\npublic Holder<T> self;\n}")
	f.declare("Index", "class Index<K, V> implements Serializable {\npublic Map<K, V> "+f.name()+";\n}")
	f.declare("Attributes", "class Attributes extends "+pick(f, []string{"HashMap", "LinkedHashMap"})+"<String, "+f.argument(0, nil)+"> {}")
	f.declare("Page", "class Page<E> extends ArrayList<E> {}")
	f.rare = append(f.rare, "Holder<Item>", "Index<Status, "+f.argument(1, nil)+">", "Attributes", "Page<"+f.argument(1, nil)+">", "Box", "Box<?>")
	f.rare = append(f.rare, "cn.hutool.json.JSONObject", "com.alibaba.fastjson.JSONObject", "com.alibaba.fastjson2.JSONObject")
	if f.records {
		f.record("Point")
	}
	if f.polymorphic {
		f.hierarchy()
	}
	fmt.Fprintf(&f.nested, "public static class Line implements Serializable {\n%s}\n", f.members(3, nil))
	f.plain = append(f.plain, root+".Line")

	f.class("Base", "<T>", "", 2)
	f.class("Middle", "<U>", "Base<"+pick(f, []string{"U", "List<U>", f.argument(1, nil)})+">", 2)
	super := pick(f, []string{"", "Item", "Middle<" + f.argument(1, nil) + ">", "Base<" + f.argument(1, nil) + ">"})
	f.declare(root, "class "+root+extends(super)+" implements Serializable {\npublic long version;\n"+f.members(9, nil)+f.nested.String()+"}")
	f.annotate(root)
	return f.files
}

func extends(super string) string {
	if super == "" {
		return ""
	}
	return " extends " + super
}

func (f *family) declare(name, source string) {
	f.files[f.pkg+"/"+name+".java"] = "package " + f.pkg + `;
import com.fasterxml.jackson.annotation.*;
import java.io.Serializable;
import java.math.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
public ` + source + "\n"
}

// annotate may give a class an annotation, which also applies to the fields that it inherits.
func (f *family) annotate(name string) {
	strategy := pick(f, strings.Fields("SnakeCase UpperSnakeCase KebabCase UpperCamelCase LowerCase LowerDotCase"))
	annotation := pick(f, []string{
		"", "", "@JsonInclude(JsonInclude.Include.ALWAYS)", "@JsonPropertyOrder(alphabetic = true)",
		`@JsonIgnoreProperties({"id", "name", "total", "data"})`,
		"@com.fasterxml.jackson.databind.annotation.JsonNaming(com.fasterxml.jackson.databind.PropertyNamingStrategies." + strategy + "Strategy.class)",
	})
	file := f.pkg + "/" + name + ".java"
	f.files[file] = strings.Replace(f.files[file], "\npublic ", "\n"+annotation+"\npublic ", 1)
}

// name returns a field name that no class of the family has yet.
func (f *family) name() string {
	if f.unusedNames == nil {
		f.unusedNames = slices.Clone(fieldNames)
		f.Shuffle(len(f.unusedNames), func(i, j int) { f.unusedNames[i], f.unusedNames[j] = f.unusedNames[j], f.unusedNames[i] })
	}
	name := f.unusedNames[0]
	f.unusedNames = append(f.unusedNames[1:], name+"Too")
	return name
}

func (f *family) enum(name string) {
	var constants []string
	style := f.IntN(4)
	for i, constant := range []string{"NEW", "NOT_PAID", "closed", "V2"}[:2+f.IntN(3)] {
		if style == 0 {
			constant = fmt.Sprintf("@JsonProperty(\"json-%d\") %s", i, constant)
		}
		if constant += fmt.Sprintf("(%d)", 100*i-7); style == 1 && f.oneIn(2) {
			constant += " { public String toString() { return name(); } }"
		}
		constants = append(constants, constant)
	}
	jsonValue := ""
	if style == 2 {
		jsonValue = "@JsonValue "
	}
	f.declare(name, fmt.Sprintf("enum %s {\n%s;\nprivate final int code;\n%[1]s(int code) { this.code = code; }\n%[3]spublic int getCode() { return code; }\n}",
		name, strings.Join(constants, ",\n"), jsonValue))
	f.enums = append(f.enums, name)
}

func (f *family) class(name, params, super string, fields int) {
	variables := strings.FieldsFunc(params, func(r rune) bool { return strings.ContainsRune("<>, ", r) })
	var body strings.Builder
	body.WriteString(f.members(fields, variables))
	if f.oneIn(3) {
		body.WriteString("public long version;\n") // which a subclass may hide
	}
	for _, variable := range variables {
		fmt.Fprintf(&body, "public %s %s;\n", variable, f.name())
	}
	f.declare(name, "class "+name+params+extends(super)+" implements Serializable {\n"+body.String()+"}")
}

func (f *family) record(name string) {
	var components []string
	for range 3 {
		components = append(components, f.fieldType(nil)+" "+f.name())
	}
	f.declare(name, "record "+name+"("+strings.Join(components, ", ")+") implements Serializable {}")
	f.plain = append(f.plain, name)
}

// hierarchy is sealed, so that the Java side can find the subclasses too.
func (f *family) hierarchy() {
	f.declare("Event", "abstract sealed class Event implements Serializable permits Shipped, Refunded {\n"+f.members(1, nil)+"}")
	f.declare("Notice", "sealed interface Notice extends Serializable permits Shipped, Mail {}")
	f.declare("Shipped", "non-sealed class Shipped extends Event implements Notice {\n"+f.members(2, nil)+"}")
	f.declare("Refunded", "final class Refunded extends Event {\n"+f.members(2, nil)+"}")
	f.declare("Mail", "final class Mail implements Notice {\n"+f.members(1, nil)+"}")
	f.plain = append(f.plain, "Event", "Notice")
}

// members has the state of a class, and what only counts towards its serialVersionUID.
func (f *family) members(fields int, variables []string) string {
	var body strings.Builder
	if f.oneIn(2) {
		fmt.Fprintf(&body, "private static final long serialVersionUID = %dL;\n", int64(f.Uint64())>>f.IntN(64))
	}
	for i := range fields {
		javaType, name := f.fieldType(variables), f.name()
		switch f.IntN(12) {
		case 0:
			fmt.Fprintf(&body, "@JsonProperty(\"%s-json\") ", name)
		case 1:
			body.WriteString("@JsonIgnore ")
		case 2:
			fmt.Fprintf(&body, "transient Thread %s;\n", f.name())
		case 3:
			fmt.Fprintf(&body, "static final Object CONSTANT_%d = new Object();\n", i)
		case 4:
			fmt.Fprintf(&body, "protected synchronized int method%d(String[] s, long n) { return 0; }\n", i)
		case 5:
			fmt.Fprintf(&body, "public boolean isDerived%d() { return true; }\n", f.IntN(1e6))
		case 6:
			javaType = "Date"
			body.WriteString("@JsonFormat(pattern = \"yyyy-MM-dd'T'HH:mm:ss.SSS\", timezone = \"GMT+8\") ")
		}
		fmt.Fprintf(&body, "%s%s %s;\n", pick(f, []string{"public ", "public ", "private ", "protected ", ""}), javaType, name)
	}
	return body.String()
}

func (f *family) fieldType(variables []string) string {
	switch choice := f.IntN(12); {
	case choice < 2:
		return pick(f, primitives)
	case choice == 2:
		return pick(f, slices.Concat(primitives, boxes, f.enums, f.plain, []string{"String", "int[]"})) + "[]"
	case choice == 3:
		return pick(f, []string{"Object", "Serializable", "EnumSet<" + pick(f, f.enums) + ">", "List<? extends " + f.argument(1, nil) + ">", "Class<?>"})
	case choice == 4 && f.rare != nil:
		return pick(f, f.rare)
	default:
		return f.argument(2, variables)
	}
}

// argument returns a type that can stand between angle brackets.
func (f *family) argument(depth int, variables []string) string {
	key := pick(f, append([]string{"String", "String", "Long", "Integer", "UUID"}, f.enums...))
	switch choice := f.IntN(6 + 3*depth); {
	case choice < 3 && len(variables) > 0 && f.oneIn(2):
		return pick(f, variables)
	case choice == 1 && f.javaTime:
		return pick(f, javaTimes)
	case choice == 2:
		return pick(f, slices.Concat(boxes, f.enums))
	case (choice == 3 || choice == 4) && f.plain != nil:
		return pick(f, f.plain)
	case choice < 6:
		return pick(f, values)
	case choice == 6 || choice == 9:
		return pick(f, lists) + "<" + f.argument(depth-1, variables) + ">"
	case choice == 7:
		return pick(f, sets) + "<" + key + ">"
	case choice == 8:
		return pick(f, mapClasses) + "<" + key + ", " + f.argument(depth-1, variables) + ">"
	}
	name := pick(f, []string{"Box", "Pair"})
	var arguments []string
	for range f.generics[name] {
		arguments = append(arguments, f.argument(depth-1, variables))
	}
	if arguments == nil {
		return pick(f, values)
	}
	return name + "<" + strings.Join(arguments, ", ") + ">"
}
