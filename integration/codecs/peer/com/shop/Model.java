package com.shop;

import java.io.Serializable;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * The Java side of the Go package corpus. Each field here gives the declared type of the shape
 * with its name, and each class below declares its fields in the order of its Go struct.
 */
public final class Model extends JdkModel {
    public String string;
    public Long int64;
    public Integer int32;
    public Short int16;
    public Byte int8;
    public Character character;
    public Boolean bool;
    public Float float32;
    public Double float64, nonFinite;
    public byte[] bytes;
    public Date date;
    public Instant instant;
    public UUID uuid;
    public BigDecimal decimal;
    public TimeUnit unit;
    public List<String> list;
    public Set<Long> set;
    public Map<String, Long> map;
    public Map<Long, String> longKeys;
    public String[] stringArray;
    public Item[] itemArray;
    public Money money;
    public Point point;
    public Event event;
    public Object scalar, anything;

    public Order order;
    public Primitives primitives;
    public Boxes boxes;
    public Names names;
    public Shadow shadow;
    public Times times, farTimes;
    public Dates dates, farDates;
    public Formatted formatted;
    public Amounts amounts, oddAmounts, hugeAmounts;
    public Enums enums;
    public Containers containers, nullEntries, unordered;
    public Concrete concrete;
    public ArrayFields arrays;
    public Finals finals;
    public Loose loose;
    public Envelope envelope;
    public Task<String> stringTask;
    public Task<Item> itemTask;
    public Task<List<Long>> listTask;
    public Generics generics;
    public LongTask longTask;
    public ListTask boundListTask;
    public RetriedTask<Long> retriedTask;
    public Node node;
    public Blanks blanks;
}

enum Status { NEW, PAID, CLOSED }

enum Priority { LOW, HIGH {}, NORMAL, URGENT {} }

class Item implements Serializable {
    private static final long serialVersionUID = 1L;

    public String sku;
    public int count;
}

class Order implements Serializable {
    private static final long serialVersionUID = 1L;

    public long orderId;
    public String customer;
    public String coupon;
    public int quantity;
    public Long parentId;
    public double total;
    public boolean paid;
    public Status status;
    public Date createdAt;
    public List<Item> items;
}

class Primitives implements Serializable {
    private static final long serialVersionUID = 1L;

    public boolean flag;
    public byte tiny;
    public short small;
    public char letter;
    public int medium;
    public long large;
    public float single;
    public double wide;
}

class Boxes implements Serializable {
    private static final long serialVersionUID = 1L;

    public Boolean flag;
    public Byte tiny;
    public Short small;
    public Character letter;
    public Integer medium;
    public Long large;
    public Float single;
    public Double wide;
    public String text;
    public byte[] data;
    public UUID id;
}

class Names implements Serializable {
    private static final long serialVersionUID = 1L;

    public int id;
    public int orderId;
    public int httpServer;
    public int userIds;
    public int URL;
    public int _hidden;
    @JsonProperty("a_renamed") public int renamed;
    public boolean isPaid;
    public transient int scratch;

    public boolean isPaid() {
        return isPaid;
    }
}

class Base implements Serializable {
    private static final long serialVersionUID = 1L;

    public long id;
    public String kind;
}

class Shadow extends Base {
    private static final long serialVersionUID = 1L;

    public long id;
}

class Times implements Serializable {
    private static final long serialVersionUID = 1L;

    public Instant at;
    public LocalDate day;
    public LocalDateTime local;
    public List<Instant> history;
    public Object boxedDay;
}

class Dates implements Serializable {
    private static final long serialVersionUID = 1L;

    public Date created;
    public Date updated;
    public Timestamp stamp;
}

class Formatted implements Serializable {
    private static final long serialVersionUID = 1L;

    @JsonFormat(pattern = "yyyy/MM/dd HH:mm:ss") public LocalDateTime local;
    @JsonFormat(pattern = "dd.MM.yyyy") public LocalDate day;
    @JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm:ss.SSSZ", timezone = "GMT+5:30") public Date created;
}

class Amounts implements Serializable {
    private static final long serialVersionUID = 1L;

    public BigDecimal price;
    public List<BigDecimal> parts;
}

class Enums implements Serializable {
    private static final long serialVersionUID = 1L;

    public Status status;
    public TimeUnit unit;
    public Priority priority;
    public List<Status> statuses;
    public List<Priority> priorities;
    public TreeMap<Status, Integer> counts;
}

class Containers implements Serializable {
    private static final long serialVersionUID = 1L;

    public List<String> strings;
    public List<Long> longs;
    public List<Item> items;
    public List<List<String>> nested;
    public List<byte[]> blobs;
    public List<Money> prices;
    public Set<String> tags;
    public Set<Long> ids;
    public Map<String, String> labels;
    public Map<Long, Item> byId;
    public Map<String, List<Long>> groups;
    public Map<UUID, Set<Integer>> members;
}

class Concrete implements Serializable {
    private static final long serialVersionUID = 1L;

    public ArrayList<String> arrayList;
    public LinkedList<Long> linkedList;
    public LinkedHashSet<String> linkedSet;
    public TreeSet<String> treeSet;
    public HashMap<String, Integer> hashMap;
    public LinkedHashMap<String, Item> linkedMap;
    public TreeMap<String, Long> treeMap;
    public TreeMap<UUID, Short> byUuid;
    public TreeMap<Integer, String> byNumber;
    public ConcurrentHashMap<String, String> concurrent;
}

class ArrayFields implements Serializable {
    private static final long serialVersionUID = 1L;

    public boolean[] flags;
    public short[] shorts;
    public int[] ints;
    public long[] longs;
    public float[] floats;
    public double[] doubles;
    public String[] strings;
    public Long[] boxed;
    public Item[] items;
    public Money[] prices;
    public Status[] statuses;
    public UUID[] ids;
    public int[][] grid;
    public byte[][] blobs;
    public List<long[]> rows;
}

final class Money implements Serializable {
    private static final long serialVersionUID = 1L;

    public long cents;
    public String currency;
}

record Point(int y, int x, Long weight, List<String> tags, Money price, Item item, Map<String, Long> scores) implements Serializable {}

class Finals implements Serializable {
    private static final long serialVersionUID = 1L;

    public Money price;
    public Point point;
    public List<Point> points;
}

class Loose implements Serializable {
    private static final long serialVersionUID = 1L;

    public Object anything;
    public Object text;
    public Object number;
    public Object price;
    public Object strings;
    public List<Object> mixed;
    public List<Object> longs;
    public Map<String, Object> extras;
    public Object[] args;
}

abstract class Event implements Serializable {
    private static final long serialVersionUID = 1L;

    public long id;
}

class Shipped extends Event {
    private static final long serialVersionUID = 1L;

    public String carrier;
}

class Refunded extends Event {
    private static final long serialVersionUID = 1L;

    public long cents;
}

class Envelope implements Serializable {
    private static final long serialVersionUID = 1L;

    public Event first;
    public List<Event> rest;
}

class Box<V> implements Serializable {
    private static final long serialVersionUID = 1L;

    public V value;
}

class Task<P> implements Serializable {
    private static final long serialVersionUID = 1L;

    public P payload;
    public List<P> history;
    public Map<String, P> byName;
    public Box<P> box;
    public long delay;
    public TimeUnit unit;
}

class LongTask extends Task<Long> {
    private static final long serialVersionUID = 1L;
}

class ListTask extends Task<List<String>> {
    private static final long serialVersionUID = 1L;
}

class RetriedTask<P> extends Task<P> {
    private static final long serialVersionUID = 1L;

    public int attempt;
}

record Wrapped<V>(V value, Box<String> box) implements Serializable {}

class Generics implements Serializable {
    private static final long serialVersionUID = 1L;

    public Task<String> text;
    public Task<Long> number;
    public Task<Item> item;
    public Task<List<String>> list;
    public List<Box<String>> boxes;
    public Map<String, Box<Long>> named;
    public Box<String>[] array;
    public Box<Box<String>> twice;
    public Wrapped<String> wrapped;
    public RetriedTask<String> retried;
}

class Node implements Serializable {
    private static final long serialVersionUID = 1L;

    public int value;
    public Node next;
    public List<Node> children;
}

class Blank implements Serializable {
    private static final long serialVersionUID = 1L;
}

class Blanks implements Serializable {
    private static final long serialVersionUID = 1L;

    public List<Blank> blanks;
}
