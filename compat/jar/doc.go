// Package jar reads a Java program's classes, so that nobody has to copy them
// into Go by hand. It needs no JVM, and runs nothing that it reads.
//
//   - [Classpath.Generate] writes the structs. It is what "rdelay gen" calls.
//   - [GenerateCodec] adds the codec, which it finds from a queue's payloads.
//   - [Check] compares structs with the classes, from a test.
//   - [NewDecoder] and [NewEncoder] read and write payloads with no struct at all.
//
// A program that only uses the structs does not import this package.
// docs/gen.md has the steps from a jar to a worker.
//
// # The generated types
//
// A class or a record becomes a struct of the same simple name. Where names collide,
// each takes on its outer class or its package, as in OrderItem and CatalogItem. A
// superclass is an embedded struct, and Box<T> is the generic Box[T]. An enum is a
// string type with constants such as StatusNotPaid, in which "" is null.
//
// A primitive is a plain value, and anything that can be null is a pointer. Object,
// Serializable, Number and ? are any. Static and transient fields are left out, and
// so are anonymous and local subclasses.
//
// # Jackson's annotations
//
// One struct serves Jackson 2 and 3 with any settings, which are the codec's options.
// These annotations are followed, also inside one of your own that is marked
// @JacksonAnnotationsInside:
//
//   - @JsonProperty, @JsonGetter, @JsonSetter, and @JsonNaming with one of Jackson's
//     strategies, give the json tag. On a constructor's parameter they give the tag
//     option param.
//   - @JsonIgnore, @JsonIgnoreProperties, @JsonIncludeProperties, @JsonIgnoreType and
//     @JsonBackReference give json:"-". The field stays, for the other codecs.
//   - @JsonFormat and ToStringSerializer give the tag options layout, zone and string.
//   - In an enum, @JsonValue, @JsonProperty, @EnumNaming and toString() give the methods
//     JavaJSONValues and JavaToString, if the values are joined from names and literals.
//   - @JsonTypeInfo, @JsonSubTypes and @JsonTypeName give the method JavaTypeName, and
//     the subclasses with their interface.
//
// Mix-ins, and serializers that the app registers, do not show in class files. For
// those, write the struct by hand.
//
// # Classes that a codec refuses
//
// A class that only some codecs can carry gets a method JavaUnsupported. Opening a
// queue with another codec then fails, with the reason.
//
// Kryo refuses KryoSerializable and Kryo's annotations. It also refuses a
// Pair<String, Pair<A, B>>, where Java applies the outer type arguments to the inner
// object too.
//
// Jackson and MessagePack refuse:
//
//   - custom serializers, @JsonIdentityInfo, @JsonUnwrapped, @JsonAnyGetter and
//     @JsonRawValue;
//   - @JsonTypeInfo on a field, or with deduction, minimal classes or an external
//     property;
//   - @JsonValue outside an enum, and @JsonAutoDetect that hides fields;
//   - @JsonInclude(NON_DEFAULT) on a class with initial values;
//   - @JsonFormat that changes a shape or a unit of time.
//
// All three refuse a field such as Result<Long> that can hold several classes, if one
// of them is generic.
//
// Marshalling and Java serialization refuse Externalizable, writeReplace,
// serialPersistentFields, a writeObject that writes data of its own, and inner classes.
//
// # Limits
//
// A file that is damaged, or past one of these limits, is an error that names the file
// and the cause. A jar's names reach the source only as identifiers or quoted text.
//
//	One class file                    8 MiB unpacked, and 32 MiB once it is read
//	All the classes that are read     128 MiB
//	The lists of files of all jars    64 MiB
//	A compressed jar inside a war     256 MiB, and 1 GiB for all, in temporary files
//	The search for subclasses         1 GiB of unpacked class files
//	Nested types or annotations       64 levels
//	One class                         256 supertypes, and 2,000 fields of its own
//	Annotations of one class          500, with those of its supertypes
//	One generated file                5,000 types, with 100,000 fields
package jar
