package app;

import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.annotation.JsonSubTypes.Type;
import com.fasterxml.jackson.annotation.JsonTypeInfo.As;
import com.fasterxml.jackson.annotation.JsonTypeInfo.Id;
import java.beans.ConstructorProperties;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.*;
import java.util.*;

/** Each class starts out with the values that the Go side expects. */
public final class Model {
    static final long MILLIS = 1_700_000_040_000L;

    public static class Names {
        public int myURLPath = 1;
        @JsonProperty("keptAsIs") public int keptAsIs = 2;
        @JsonProperty("other") public int renamedField = 3;
        public int orderId = 4;
        public String absent;
    }

    public static class Numbers {
        public long plain = 1;
        public Long boxed = 2L;
        public long[] array = {3};
        public List<Long> list = new ArrayList<>(List.of(4L));
        public BigDecimal money = new BigDecimal("5.50");
        public BigInteger big = BigInteger.valueOf(6);
        @JsonFormat(shape = JsonFormat.Shape.STRING) public Long id = 7L;
    }

    public static final class Finals {
        public Short small = 1;
        public Integer natural = 2;
        public byte[] bytes = {3};
        public String[] texts = {"a"};
        public UUID uuid = new UUID(0, 1);
        public Plain constant = Plain.SECOND;
    }

    public static class Holder {
        public Finals inner = new Finals();
    }

    public static class Times {
        public Date date = new Date(MILLIS);
        @JsonFormat(timezone = "GMT+8") public Date zoned = date;
        @JsonFormat(pattern = "yyyy-MM-dd HH:mm") public Date patterned = date;
        @JsonFormat(shape = JsonFormat.Shape.STRING) public Date text = date;
        public Instant instant = date.toInstant();
        public OffsetDateTime offset = instant.atOffset(ZoneOffset.UTC);
        public LocalDateTime local = LocalDateTime.of(2024, 2, 29, 13, 4, 5);
        public LocalDate day = local.toLocalDate();
        public LocalTime clock = LocalTime.of(13, 4, 5, 6_000_000);
        public Duration delay = Duration.ofMillis(1500);
    }

    /** Half past midnight is written as 12:30. */
    public static class Clock {
        @JsonFormat(pattern = "yyyy-MM-dd hh:mm", timezone = "GMT+8") public Date at = Date.from(Instant.parse("2024-02-28T16:30:00Z"));
    }

    public enum Plain { FIRST, SECOND }

    public enum Labelled {
        NEW("fresh", 1), PAID("done", 2);

        final String label;
        final int code;

        Labelled(String label, int code) { this.label = label; this.code = code; }
        int getCode() { return code; }
        /** As Lombok's @ToString writes it. */
        @Override public String toString() { return "Labelled." + name() + "(code=" + getCode() + ", label=" + label + ")"; }
    }

    public enum Lower {
        ON_HOLD,
        GONE { @Override public String toString() { return new StringBuilder().append("x-").append("gone").toString(); } };

        @Override public String toString() { return name().toLowerCase(Locale.ROOT); }
    }

    @com.fasterxml.jackson.databind.annotation.EnumNaming(com.fasterxml.jackson.databind.EnumNamingStrategies.KebabCaseStrategy.class)
    public enum Kebab2 { IN_TRANSIT, @JsonProperty("here") AT_HOME }

    @tools.jackson.databind.annotation.EnumNaming(tools.jackson.databind.EnumNamingStrategies.LowerCamelCaseStrategy.class)
    public enum Camel3 { IN_TRANSIT, @JsonProperty("here") AT_HOME }

    public static class Enums {
        public Plain plain = Plain.SECOND;
        public Labelled labelled = Labelled.PAID;
        public List<Lower> lower = new ArrayList<>(List.of(Lower.ON_HOLD));
        public Map<Labelled, Integer> counts = new HashMap<>(Map.of(Labelled.NEW, 1));
    }

    public static class Bodies {
        public Lower lower = Lower.GONE;
    }

    public static class Named2 {
        public Kebab2[] states = Kebab2.values();
    }

    public static class Named3 {
        public Camel3[] states = Camel3.values();
    }

    /** In the order in which Jackson writes the getters of a mapper that does not sort. */
    public static class Bean {
        private Boolean isVip = true;
        private boolean isAutoRenew = true;
        private String xPos = "x";

        public Boolean getVip() { return isVip; }
        public void setVip(Boolean vip) { isVip = vip; }
        public boolean isAutoRenew() { return isAutoRenew; }
        public void setAutoRenew(boolean renew) { isAutoRenew = renew; }
        public String getXPos() { return xPos; }
        public void setXPos(String x) { xPos = x; }
    }

    public static class Sparse {
        private String note;
        private int unseen;

        public String getNote() { return note; }
        public int getTotal() { return 9; }
    }

    public static class Created {
        private final long orderId;

        public Created() { this(42); }
        @JsonCreator public Created(@JsonProperty("order_id") long orderId) { this.orderId = orderId; }
        public long getOrderId() { return orderId; }
    }

    public static class Declared {
        private final long orderId;

        public Declared() { this(42); }
        @ConstructorProperties("orderId") public Declared(@JsonProperty("order_id") long id) { orderId = id; }
        public long getOrderId() { return orderId; }
    }

    @JsonTypeInfo(use = Id.NAME, property = "kind")
    @JsonSubTypes({@Type(value = Card.class, name = "card"), @Type(Cash.class)})
    public interface Payment {}

    public static class Card implements Payment { public int last = 4; }
    @JsonTypeName("cash") public static final class Cash implements Payment {}

    @JsonTypeInfo(use = Id.NAME, include = As.EXISTING_PROPERTY, property = "type", visible = true)
    @JsonSubTypes(@Type(value = Mail.class, name = "mail"))
    public abstract static class Notice { public String type = "mail"; }
    public static class Mail extends Notice { public int to = 1; }

    @JsonTypeInfo(use = Id.NAME, include = As.WRAPPER_OBJECT) public static class Wrapped { public int n = 1; }
    @JsonTypeInfo(use = Id.SIMPLE_NAME, include = As.WRAPPER_ARRAY) public static class Paired { public int n = 2; }
    @JsonTypeInfo(use = Id.CLASS) public static final class ByClass { public int n = 3; }

    public static class Checkout {
        public List<Payment> payments = new ArrayList<>(List.of(new Card(), new Cash()));
        public Card card = new Card();
        public Notice notice = new Mail();
        public Wrapped wrapped = new Wrapped();
        public Paired paired = new Paired();
        public ByClass byClass = new ByClass();
    }

    public static class Loose {
        public Object payment = new Card();
    }

    /** As Spring's events are. */
    public static class Closed extends EventObject {
        public long orderId = 42;

        public Closed() { super("shop"); }
    }

    public static class Odd {
        public Date date = new cn.hutool.core.date.DateTime(MILLIS);
        public List<String> empty = kotlin.collections.CollectionsKt.emptyList();
        public Map<String, String> none = kotlin.collections.MapsKt.emptyMap();
        public List<String> locked = Collections.synchronizedList(new ArrayList<>(List.of("a")));
        public Set<String> keys = java.util.concurrent.ConcurrentHashMap.newKeySet();

        { keys.add("b"); }
    }
}
