package com.shop;

import cn.hutool.core.date.DateTime;
import java.io.Serializable;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import kotlin.collections.CollectionsKt;
import kotlin.collections.MapsKt;
import kotlin.collections.SetsKt;

/** Objects whose fields hold other classes than they declare. */
final class Samples {
    static Object make(String name) {
        Shipment s = new Shipment();
        switch (name) {
            case "event" -> {
                return new OrderPlaced(new Object());
            }
            case "ticket" -> {
                return new Ticket();
            }
            case "text" -> {
                return "order-42, ".repeat(1000);
            }
            case "hutool" -> s.at = new DateTime(s.at.getTime());
            case "subclasses" -> {
                s.at = new OwnDate(s.at.getTime());
                s.tags = new OwnList(s.tags);
            }
            case "synchronized" -> {
                s.tags = Collections.synchronizedList(s.tags);
                s.seen = Collections.synchronizedSortedSet(new TreeSet<>(s.seen));
                s.counts = Collections.synchronizedMap(s.counts);
                s.rows.replaceAll(row -> row == null ? null : Collections.synchronizedList(row));
            }
            case "checked" -> {
                s.tags = Collections.checkedList(new LinkedList<>(s.tags), String.class);
                s.seen = Collections.checkedSet(s.seen, Long.class);
                s.counts = Collections.checkedMap(s.counts, String.class, Long.class);
            }
            case "keySet" -> {
                Set<Long> keys = ConcurrentHashMap.newKeySet();
                keys.addAll(s.seen);
                s.seen = keys;
            }
            case "empty keySet" -> {
                s.tags.clear();
                s.seen = ConcurrentHashMap.newKeySet();
                s.counts = new ConcurrentHashMap<>();
            }
            case "empty kotlin" -> {
                s.tags = CollectionsKt.emptyList();
                s.seen = SetsKt.emptySet();
                s.counts = MapsKt.emptyMap();
            }
            default -> throw new IllegalArgumentException(name);
        }
        return s;
    }
}

class OwnDate extends Date {
    public OwnDate(long time) { super(time); }
}

class OwnList extends ArrayList<String> {
    OwnList(List<String> elements) { super(elements); }
}

class Shipment implements Serializable {
    private static final long serialVersionUID = 1;

    Date at = new Date(1_800_000_000_123L);
    Map<String, Long> counts = new HashMap<>(Map.of("a", 1L));
    List<List<String>> rows = new ArrayList<>(Arrays.asList(new ArrayList<>(List.of("x")), null, new ArrayList<>()));
    Set<Long> seen = new HashSet<>(Set.of(1L, 2L));
    List<String> tags = new ArrayList<>(List.of("new", "gift"));
    String trailer = "end";
}

/** The string after the UUID can hide that the UUID has another length. */
class Ticket implements Serializable {
    private static final long serialVersionUID = 1;

    UUID id = UUID.fromString("123e4567-e89b-42d3-a456-426614174000");
    String note = "window seat";

    @Override
    public String toString() { return id + " " + note; }
}

/** Has the fields of Spring's class of this name. */
abstract class ApplicationEvent extends EventObject {
    private static final long serialVersionUID = 7099057708183571937L;

    final long timestamp = Long.parseLong("1800000000123");

    ApplicationEvent(Object source) { super(source); }
}

class OrderPlaced extends ApplicationEvent {
    private static final long serialVersionUID = 1;

    Long orderId = 42L;

    OrderPlaced(Object source) { super(source); }

    @Override
    public String toString() { return orderId + " " + timestamp; }
}
