package com.shop;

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
public final class Model {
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

class Item {
    public String sku;
    public int count;
}

class Order {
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

class Primitives {
    public boolean flag;
    public byte tiny;
    public short small;
    public char letter;
    public int medium;
    public long large;
    public float single;
    public double wide;
}

class Boxes {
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

class Names {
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

class Base {
    public long id;
    public String kind;
}

class Shadow extends Base {
    public long id;
}

class Times {
    public Instant at;
    public LocalDate day;
    public LocalDateTime local;
    public List<Instant> history;
    public Object boxedDay;
}

class Dates {
    public Date created;
    public Date updated;
    public Timestamp stamp;
}

class Formatted {
    @JsonFormat(pattern = "yyyy/MM/dd HH:mm:ss") public LocalDateTime local;
    @JsonFormat(pattern = "dd.MM.yyyy") public LocalDate day;
    @JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm:ss.SSSZ", timezone = "GMT+5:30") public Date created;
}

class Amounts {
    public BigDecimal price;
    public List<BigDecimal> parts;
}

class Enums {
    public Status status;
    public TimeUnit unit;
    public Priority priority;
    public List<Status> statuses;
    public List<Priority> priorities;
    public TreeMap<Status, Integer> counts;
}

class Containers {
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

class Concrete {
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

class ArrayFields {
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

final class Money {
    public long cents;
    public String currency;
}

record Point(int y, int x, Long weight, List<String> tags, Money price, Item item, Map<String, Long> scores) {}

class Finals {
    public Money price;
    public Point point;
    public List<Point> points;
}

class Loose {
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

abstract class Event {
    public long id;
}

class Shipped extends Event {
    public String carrier;
}

class Refunded extends Event {
    public long cents;
}

class Envelope {
    public Event first;
    public List<Event> rest;
}

class Box<V> {
    public V value;
}

class Task<P> {
    public P payload;
    public List<P> history;
    public Map<String, P> byName;
    public Box<P> box;
    public long delay;
    public TimeUnit unit;
}

class LongTask extends Task<Long> {}

class ListTask extends Task<List<String>> {}

class RetriedTask<P> extends Task<P> {
    public int attempt;
}

record Wrapped<V>(V value, Box<String> box) {}

class Generics {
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

class Node {
    public int value;
    public Node next;
    public List<Node> children;
}

class Blank {}

class Blanks {
    public List<Blank> blanks;
}
