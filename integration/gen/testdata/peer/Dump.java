package peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.time.*;
import java.util.*;

/**
 * Describes an object field by field. The plain form is also what judge/dump.go gives for a struct.
 * The exact form adds the class of each scalar and the order of each list.
 */
record Dump(boolean exact) {
    String of(Object value) throws IllegalAccessException {
        String scalar = scalar(value);
        if (scalar != null) {
            return exact && value != null ? value.getClass().getSimpleName() + ":" + scalar : scalar;
        }
        List<String> parts = new ArrayList<>();
        String name = "";
        if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                parts.add(of(Array.get(value, i)));
            }
        } else if (value instanceof Collection<?> elements) {
            for (Object element : elements) {
                parts.add(of(element));
            }
        } else if (value instanceof Map<?, ?> map) {
            for (var entry : map.entrySet()) {
                parts.add(of(entry.getKey()) + "=" + of(entry.getValue()));
            }
        } else {
            name = value.getClass().getName();
            for (Field field : Objects.state(value.getClass())) {
                Object held = field.get(value);
                if (exact && held != null && !field.getType().isPrimitive() && !field.getType().isInstance(held)) {
                    parts.add("heap pollution in " + field); // Kryo sets fields without a check
                }
                parts.add(field.getName().toLowerCase(Locale.ROOT).replaceAll("[_$]", "") + "=" + of(held));
            }
        }
        if (!exact || !(value instanceof List || value.getClass().isArray())) {
            Collections.sort(parts);
        }
        return name + "{" + String.join(" ", parts) + "}";
    }

    private static String scalar(Object value) {
        if (value == null || value instanceof Boolean || value instanceof UUID) {
            return String.valueOf(value);
        } else if (value instanceof Float || value instanceof Double) {
            return Long.toHexString(Double.doubleToLongBits(((Number) value).doubleValue()));
        } else if (value instanceof BigDecimal decimal) {
            return hex(decimal.toString());
        } else if (value instanceof Number) {
            return value.toString();
        } else if (value instanceof Character c) {
            return Integer.toString(c);
        } else if (value instanceof String text) {
            return hex(text);
        } else if (value instanceof Enum<?> constant) {
            return hex(constant.name());
        } else if (value instanceof Class<?> type) {
            return hex(type.getName());
        } else if (value instanceof Duration duration) {
            return Long.toString(duration.toNanos());
        } else if (value instanceof LocalTime time) {
            return Long.toString(time.toNanoOfDay() / 1_000_000);
        } else if (value instanceof Date date) {
            return Long.toString(date.getTime());
        } else if (value instanceof LocalDate date) {
            return scalar(date.atStartOfDay());
        } else if (value instanceof LocalDateTime time) {
            return scalar(time.toInstant(ZoneOffset.UTC));
        } else if (value instanceof java.time.temporal.Temporal time) {
            return Long.toString(Instant.from(time).toEpochMilli());
        }
        return null;
    }

    private static String hex(String text) {
        return "'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }
}
