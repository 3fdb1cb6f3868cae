package peer;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.*;
import java.util.*;

/** Makes a random object of any class, by reflection. */
final class Objects {
    private static final TypeFactory TYPES = TypeFactory.defaultInstance();
    private final Random random;

    Objects(long seed) {
        random = new Random(seed);
    }

    static List<Field> state(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (; type != Object.class; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
        }
        return fields;
    }

    Object make(Class<?> type) throws ReflectiveOperationException {
        return make(TYPES.constructType(type));
    }

    private Object nullable(JavaType type) throws ReflectiveOperationException {
        return !type.isPrimitive() && random.nextInt(type.getRawClass().getSimpleName().equals("Holder") ? 2 : 8) == 0 ? null : make(type);
    }

    private <T> T pick(T[] from) {
        return from[random.nextInt(from.length)];
    }

    private Object make(JavaType type) throws ReflectiveOperationException {
        Class<?> raw = type.getRawClass();
        Object scalar = scalar(raw.getSimpleName().toLowerCase(Locale.ROOT));
        if (scalar != null) {
            return scalar;
        } else if (raw.isEnum()) {
            return pick(raw.getEnumConstants());
        } else if (raw.isArray()) {
            Object array = Array.newInstance(raw.getComponentType(), random.nextInt(3));
            for (int i = 0; i < Array.getLength(array); i++) {
                Array.set(array, i, nullable(type.getContentType()));
            }
            return array;
        } else if (type.isContainerType()) {
            return container(type);
        } else if (raw.isSealed()) {
            return make(pick(raw.getPermittedSubclasses()));
        } else if (raw.isRecord()) {
            RecordComponent[] components = raw.getRecordComponents();
            Object[] arguments = new Object[components.length];
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = member(components[i].getGenericType(), type);
            }
            return raw.getConstructors()[0].newInstance(arguments);
        }
        Object object = raw.getConstructor().newInstance();
        for (Field field : state(raw)) {
            field.set(object, member(field.getGenericType(), type.findSuperType(field.getDeclaringClass())));
        }
        return object;
    }

    private Object member(Type declared, JavaType owner) throws ReflectiveOperationException {
        return nullable(TYPES.resolveMemberType(declared, owner.getBindings()));
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private Object container(JavaType type) throws ReflectiveOperationException {
        Class raw = type.getRawClass();
        Object container = switch (raw.getSimpleName()) {
            case "List", "Collection" -> new ArrayList<>();
            case "Deque" -> new LinkedList<>();
            case "Set" -> new HashSet<>();
            case "SortedSet" -> new TreeSet<>();
            case "EnumSet" -> EnumSet.noneOf((Class) type.getContentType().getRawClass());
            case "Map" -> new HashMap<>();
            case "SortedMap" -> new TreeMap<>();
            default -> raw.getConstructor().newInstance();
        };
        for (int n = random.nextInt(4); n > 0; n--) {
            if (container instanceof Map map) {
                map.put(make(type.getKeyType()), make(type.getContentType()));
            } else if (container instanceof Set set) {
                set.add(make(type.getContentType()));
            } else {
                ((Collection) container).add(nullable(type.getContentType()));
            }
        }
        return container;
    }

    private Object scalar(String name) {
        long number = random.nextLong() >> random.nextInt(64);
        Instant time = Instant.ofEpochMilli(random.nextLong(1_000_000_000_000L, 4_000_000_000_000L));
        return switch (name) {
            case "boolean" -> random.nextBoolean();
            case "byte" -> (byte) number;
            case "short" -> (short) number;
            case "char", "character" -> pick(new Character[] {'a', 'é', '订'});
            case "int", "integer" -> (int) number;
            case "long" -> number;
            case "float" -> (short) number / 8f;
            case "double" -> (int) number / 8d;
            case "string" -> pick(new String[] {"", "a", "order-" + number, "订单 😀 \"" + number});
            case "bigdecimal" -> BigDecimal.valueOf((int) number * 10L + 1, 2);
            case "biginteger" -> BigInteger.valueOf(number);
            case "uuid" -> new UUID(random.nextLong(), number);
            case "class" -> pick(new Class<?>[] {String.class, Long.class, long.class});
            case "date" -> Date.from(time);
            case "instant" -> time;
            case "localdate" -> LocalDate.ofInstant(time, ZoneOffset.UTC);
            case "localdatetime" -> LocalDateTime.ofInstant(time, ZoneOffset.UTC);
            case "localtime" -> LocalTime.ofInstant(time, ZoneOffset.UTC);
            case "offsetdatetime" -> time.atOffset(ZoneOffset.ofHours(8));
            case "zoneddatetime" -> time.atZone(ZoneId.of("Europe/Paris"));
            case "duration" -> Duration.ofMillis(random.nextInt(1_000_000_000));
            case "object", "serializable" -> scalar(pick(new String[] {"string", "integer", "boolean", "double"}));
            default -> null;
        };
    }
}
