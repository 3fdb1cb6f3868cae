package peer;

import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonFormat.Shape;
import com.fasterxml.jackson.databind.annotation.*;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.datatype.jsr310.deser.LocalDateTimeDeserializer;
import com.fasterxml.jackson.datatype.jsr310.ser.LocalDateTimeSerializer;
import java.io.*;
import java.lang.annotation.*;
import java.math.BigDecimal;
import java.time.*;
import java.util.*;

/**
 * Classes as apps write them. The test passes objects of each public one, and accepts a refusal
 * only for the reason in its comment.
 */
public final class Idioms {
    // For Jackson 2: version 3 has only "paid", which Go keeps in another field than isPaid.
    public static class Lombok implements Serializable {
        private boolean isPaid;
        private Boolean isVip;
        private volatile String xAxis;
        @JsonProperty("is_new") private boolean isNew;
        private String secret;

        public boolean isPaid() { return isPaid; }
        public void setPaid(boolean paid) { isPaid = paid; }
        public Boolean getIsVip() { return isVip; }
        public String getXAxis() { return xAxis; }
        public boolean isNew() { return isNew; }
        @JsonIgnore public String getSecret() { return secret; }
    }

    public static class NamedBySetter implements Serializable {
        private String name;
        @JsonAlias("years") private Integer age;

        @JsonSetter("given_name") public void setName(String name) { this.name = name; }
    }

    public static class WriteOnly implements Serializable {
        String user;
        @JsonProperty(access = JsonProperty.Access.WRITE_ONLY) String password;
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public static class NonEmpty implements Serializable {
        String text;
        List<String> list;
        int count;
    }

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public static class NonZero implements Serializable {
        boolean notify;
    }

    // Refused: leaves out initial values
    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    public static class NonDefault implements Serializable {
        boolean notify = true;
        int count;
    }

    @JsonAutoDetect(fieldVisibility = Visibility.ANY, isGetterVisibility = Visibility.NONE)
    public static class OnlyFields implements Serializable {
        private long id;

        public boolean isOdd() { return id % 2 != 0; }
    }

    // Refused: hides its fields
    @JsonAutoDetect(fieldVisibility = Visibility.NONE, getterVisibility = Visibility.ANY, setterVisibility = Visibility.ANY)
    public static class OnlyAccessors implements Serializable {
        private long mId;

        public long getId() { return mId; }
        public void setId(long id) { mId = id; }
    }

    interface Expiring {
        default boolean isExpired() { return false; }
    }

    public static class DefaultMethod implements Expiring, Serializable {
        long id;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @JacksonAnnotationsInside
    @JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss", timezone = "GMT+8")
    @interface ChinaTime {}

    @Retention(RetentionPolicy.RUNTIME)
    @JacksonAnnotationsInside
    @JsonIgnore
    @interface Internal {}

    public static class Bundled implements Serializable {
        @ChinaTime Date at;
        @Internal String note;
    }

    public static class SnowflakeIds implements Serializable {
        @JsonSerialize(using = ToStringSerializer.class) Long id;
        @JsonSerialize(using = ToStringSerializer.class) long userId;
        @JsonFormat(shape = Shape.STRING) Long shopId;
        @JsonFormat(shape = Shape.STRING) BigDecimal total;
    }

    public static class LocalTimes implements Serializable {
        @JsonSerialize(using = LocalDateTimeSerializer.class)
        @JsonDeserialize(using = LocalDateTimeDeserializer.class)
        LocalDateTime created;
        @JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss") LocalDateTime updated;
        @JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss", timezone = "GMT+8") LocalDateTime paid;
        @JsonFormat(pattern = "yyyy/MM/dd") LocalDate day;
    }

    public static class TimesAsText implements Serializable {
        @JsonFormat(shape = Shape.STRING) Date date;
        @JsonFormat(shape = Shape.STRING) Instant instant;
        @JsonFormat(shape = Shape.STRING) LocalDateTime local;
        @JsonFormat(shape = Shape.STRING) Duration wait;
    }

    // Refused: another unit
    public static class EpochMillis implements Serializable {
        @JsonFormat(shape = Shape.NUMBER, without = JsonFormat.Feature.WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS)
        Instant at;
    }

    // Refused: another unit
    public static class EpochDay implements Serializable {
        @JsonFormat(shape = Shape.NUMBER_INT) LocalDate day;
    }

    // Refused: another unit
    public static class Minutes implements Serializable {
        @JsonFormat(pattern = "MINUTES") Duration wait;
    }

    // Refused: another shape
    public static class BooleanAsNumber implements Serializable {
        @JsonFormat(shape = Shape.NUMBER) boolean paid;
    }

    static class Entity<ID extends Serializable> implements Serializable {
        ID id;
    }

    static class Versioned<V extends Number & Comparable<V>, S extends Enum<S>> extends Entity<Long> {
        V version;
        S state;
    }

    interface Coded {
        @JsonValue String code();
    }

    enum State implements Coded {
        OPEN("o"), CLOSED("c");

        private final String code;

        State(String code) { this.code = code; }
        public String code() { return code; }
    }

    public static class Bounded extends Versioned<Integer, State> {
        String name;
    }

    static class Fluent<B extends Fluent<B>> implements Serializable {
        String trace;
    }

    public static class SelfTyped extends Fluent<SelfTyped> {
        int step;
    }

    static class Batch<T> implements Serializable {
        T[] values;
        List<T>[] groups;
    }

    public static class GenericArrays extends Batch<String> {}

    @SuppressWarnings("rawtypes")
    public static class RawTypes implements Serializable {
        List list;
        ArrayList<Object> objects;
        Map<String, Object> extra;
    }

    static class Slot<T> implements Serializable {
        T value;

        public Slot() {}
    }

    /** Kotlin declares a Map of Lists so. */
    public static class Wildcards implements Serializable {
        Map<String, ? extends List<? extends Long>> lists;
        List<? extends Map<String, Long>> maps;
        List<? extends Slot<Long>> slots;
    }

    public static class Empty implements Serializable {
        static int instances;
    }

    public static class NotSerializable {
        long id;
    }

    public static class OnNotSerializable extends NotSerializable implements Serializable {
        String name;
    }

    public static class DefaultWriteObject implements Serializable {
        String name;
        transient int hash;

        private void writeObject(ObjectOutputStream out) throws IOException { out.defaultWriteObject(); }
        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException { in.defaultReadObject(); }
    }

    public static class WithLambdaAndAssert implements Serializable, Comparable<WithLambdaAndAssert> {
        long id;

        public int compareTo(WithLambdaAndAssert other) {
            assert other != null;
            return Comparator.<WithLambdaAndAssert>comparingLong(o -> o.id).compare(this, other);
        }
    }

    public record Envelope<T>(@JsonProperty("trace_id") String traceId, T body, List<T> more) implements Serializable {
        public boolean isTraced() { return traceId != null; }
    }

    public static class HoldsRecord implements Serializable {
        Envelope<Long> envelope;
    }
}
