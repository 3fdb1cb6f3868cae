package com.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Builds Java values from the words of corpus.Describe. The words give values by position and the
 * Java declarations give all else, so nothing here depends on the Go codecs being right.
 */
final class Values {
    private static final TypeFactory TYPES = TypeFactory.defaultInstance();
    private static final JavaType OBJECT = TYPES.constructType(Object.class);

    private final Iterator<String> words;
    private final Flavor flavor;
    private final Map<String, Object> instances = new HashMap<>();
    private Object outermost; // of the objects

    private Values(String description, Flavor flavor) {
        this.words = List.of(description.split(" ")).iterator();
        this.flavor = flavor;
    }

    static JavaType declaredType(String shape) throws NoSuchFieldException {
        return TYPES.constructType(Model.class.getField(shape).getGenericType());
    }

    static Object build(String shape, Flavor flavor, String description) throws ReflectiveOperationException {
        return new Values(description, flavor).next(declaredType(shape));
    }

    private Object next(JavaType declared) throws ReflectiveOperationException {
        Object value = create(declared);
        if (flavor != Flavor.SHARED || value == null) {
            return value;
        }
        Object type = value instanceof EnumSet || value instanceof EnumMap ? declared : value.getClass();
        return instances.computeIfAbsent(type + dump(value), unused -> value);
    }

    private Object create(JavaType declared) throws ReflectiveOperationException {
        String[] word = words.next().split(":");
        String text = word.length > 1 ? word[1] : "";
        return switch (word[0]) {
            case "null" -> null;
            case "bool" -> Boolean.valueOf(text);
            case "int8" -> Byte.valueOf(text);
            case "int16" -> Short.valueOf(text);
            case "uint16" -> Character.valueOf((char) Integer.parseInt(text));
            case "int32" -> Integer.valueOf(text);
            case "int64" -> Long.valueOf(text);
            case "float32" -> Float.valueOf(text);
            case "float64" -> Double.valueOf(text);
            case "string" -> text.isEmpty() ? "" : new String(HexFormat.of().parseHex(text), UTF_8);
            case "bytes" -> HexFormat.of().parseHex(text);
            case "decimal" -> new BigDecimal(text);
            case "uuid" -> UUID.fromString(text);
            case "time" -> time(declared, Instant.ofEpochSecond(Long.parseLong(text), Long.parseLong(word[2])), word[3].equals("true"),
                    ZoneId.of(word[4].replace('.', ':')));
            case "duration" -> Duration.ofNanos(Long.parseLong(text));
            case "integer" -> new BigInteger(text).bitLength() < 64 ? BigInteger.valueOf(Long.parseLong(text)) : new BigInteger(text);
            case "class" -> TYPES.findClass(text);
            case "outermost" -> outermost;
            case "view" -> {
                Object inner = next(declared);
                yield inner instanceof Map<?, ?> map ? Collections.unmodifiableMap(map)
                        : inner instanceof Set<?> set ? Collections.unmodifiableSet(set) : Collections.unmodifiableList((List<?>) inner);
            }
            case "enum" -> constant(Class.forName(text), word[2]);
            case "list" -> list(declared, Integer.parseInt(text));
            case "map" -> map(declared, Integer.parseInt(text));
            case "object" -> object(TYPES.constructSpecializedType(declared, Class.forName(text)));
            default -> throw new IllegalArgumentException(word[0]);
        };
    }

    private static Object time(JavaType declared, Instant at, boolean isDay, ZoneId zone) {
        Class<?> type = declared.getRawClass();
        LocalDateTime local = type == Instant.class ? null : LocalDateTime.ofInstant(at, ZoneOffset.UTC);
        if (type == Instant.class) {
            return at;
        } else if (type == LocalDate.class || type == Object.class && isDay) {
            return local.toLocalDate();
        } else if (type == LocalDateTime.class) {
            return local;
        } else if (type == LocalTime.class) {
            return local.toLocalTime();
        } else if (type == OffsetDateTime.class) {
            return OffsetDateTime.ofInstant(at, zone);
        } else if (type == ZonedDateTime.class) {
            return ZonedDateTime.ofInstant(at, zone);
        }
        return type == Timestamp.class ? new Timestamp(at.toEpochMilli()) : new Date(at.toEpochMilli());
    }

    private static Object constant(Class<?> type, String nameOrOrdinal) throws ReflectiveOperationException {
        for (Object constant : type.getEnumConstants()) {
            Enum<?> e = (Enum<?>) constant;
            if (nameOrOrdinal.equals(e.name()) || nameOrOrdinal.equals("" + e.ordinal())) {
                return e;
            }
        }
        throw new NoSuchFieldException(nameOrOrdinal);
    }

    @SuppressWarnings("unchecked")
    private Object list(JavaType declared, int size) throws ReflectiveOperationException {
        List<Object> elements = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            elements.add(next(declared.isContainerType() ? declared.getContentType() : OBJECT));
        }
        if (declared.isArrayType()) {
            Object array = Array.newInstance(declared.getRawClass().getComponentType(), size);
            for (int i = 0; i < size; i++) {
                Array.set(array, i, elements.get(i));
            }
            return array;
        } else if (declared.isContainerType() && (declared.isConcrete() || declared.hasRawClass(EnumSet.class))) {
            Collection<Object> collection = (Collection<Object>) instance(declared);
            collection.addAll(elements);
            return collection;
        }
        return declared.hasRawClass(Set.class) ? flavor.set(elements) : flavor.list(elements);
    }

    @SuppressWarnings("unchecked")
    private Object map(JavaType declared, int size) throws ReflectiveOperationException {
        boolean typed = declared.isContainerType();
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int i = 0; i < size; i++) {
            entries.put(next(typed ? declared.getKeyType() : OBJECT), next(typed ? declared.getContentType() : OBJECT));
        }
        if (!typed || !declared.isConcrete()) {
            return flavor.map(entries);
        }
        Map<Object, Object> map = (Map<Object, Object>) instance(declared);
        entries.forEach(map::put);
        return map;
    }

    private Object object(JavaType type) throws ReflectiveOperationException {
        if (type.getRawClass().isRecord()) {
            List<Object> components = new ArrayList<>();
            for (var component : type.getRawClass().getRecordComponents()) {
                components.add(next(TYPES.resolveMemberType(component.getGenericType(), type.getBindings())));
            }
            return type.getRawClass().getDeclaredConstructors()[0].newInstance(components.toArray());
        }
        Object object = instance(type);
        if (outermost == null) {
            outermost = object;
        }
        if (object instanceof Map) { // a library's class, whose fields are its own affair
            return map(type, Integer.parseInt(words.next().split(":")[1]));
        }
        fill(object, type);
        return object;
    }

    @SuppressWarnings("unchecked")
    private void fill(Object object, JavaType type) throws ReflectiveOperationException {
        if (type.hasRawClass(ArrayList.class)) {
            ((List<Object>) object).addAll(next(type) instanceof List<?> elements ? elements : List.of());
            return;
        }
        if (!type.getSuperClass().isJavaLangObject()) {
            fill(object, type.getSuperClass());
        }
        for (Field field : type.getRawClass().getDeclaredFields()) {
            if (!Modifier.isTransient(field.getModifiers()) && !Modifier.isStatic(field.getModifiers())) {
                field.set(object, next(TYPES.resolveMemberType(field.getGenericType(), type.getBindings())));
            }
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static Object instance(JavaType type) throws ReflectiveOperationException {
        if (type.hasRawClass(EnumSet.class)) {
            return EnumSet.noneOf((Class) type.getContentType().getRawClass());
        } else if (type.hasRawClass(EnumMap.class)) {
            return new EnumMap(type.getKeyType().getRawClass());
        }
        Constructor<?> constructor = type.getRawClass().getDeclaredConstructor();
        return constructor.newInstance();
    }

    /** Codecs are free to read one of the JDK's collections as another, but not a class of the program's. */
    private static String ownClass(Object collection) {
        return collection.getClass().getName().startsWith("java.") ? "" : collection.getClass().getName();
    }

    /** Returns a text that is the same for two values only if they and their classes are equal. */
    static String dump(Object value) throws IllegalAccessException {
        List<String> parts = new ArrayList<>();
        if (value == null) {
            return "null";
        } else if (value instanceof Map<?, ?> map) {
            for (var entry : map.entrySet()) {
                parts.add(dump(entry.getKey()) + "=" + dump(entry.getValue()));
            }
            Collections.sort(parts);
            return "Map" + ownClass(value) + parts;
        } else if (value instanceof Collection<?> collection) {
            for (Object element : collection) {
                parts.add(dump(element));
            }
            if (value instanceof Set) {
                Collections.sort(parts);
            }
            return (value instanceof Set ? "Set" : "List") + ownClass(value) + parts;
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                parts.add(dump(Array.get(value, i)));
            }
        } else if (value instanceof ZonedDateTime time) { // its own text depends on which instance an offset is
            parts.add(time.toOffsetDateTime() + " " + time.getZone());
        } else if (value instanceof Enum || value.getClass().getPackage() != Model.class.getPackage()) {
            parts.add(value instanceof Date date ? "" + date.getTime() : value.toString());
        } else {
            for (Class<?> c = value.getClass(); c != null; c = c.getSuperclass()) {
                for (Field field : c.getDeclaredFields()) {
                    field.setAccessible(true);
                    parts.add(dump(field.get(value)));
                }
            }
        }
        return value.getClass().getName() + parts;
    }
}
