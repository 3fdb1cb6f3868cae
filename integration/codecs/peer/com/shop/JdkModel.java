package com.shop;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** The part of {@link Model} with the JDK's rarer types and with subclasses of collections. */
public class JdkModel {
    public Class<?> className;
    public BigInteger bigInteger;
    public Duration duration;
    public ZonedDateTime zoned;
    public EnumSet<Status> enumSet;
    public List<String> view;

    public JdkValues jdkValues, otherClass, hugeIntegers;
    public Clocks clocks, negativeDurations;
    public EnumSets enumSets, emptyEnumSets;
    public EnumMaps enumMaps, emptyEnumMaps;
    public Views views;
    public Subclasses subclasses;
    public Attributes attributes;
    public Page page;
    public com.alibaba.fastjson2.JSONObject fastjson2;
    public com.alibaba.fastjson.JSONObject fastjson;
    public cn.hutool.json.JSONObject hutool;
    public Hooked hooked;
}

enum Wide {
    W0, W1, W2, W3, W4, W5, W6, W7, W8, W9, W10, W11, W12, W13, W14, W15, W16, W17, W18, W19, W20, W21, W22, W23,
    W24, W25, W26, W27, W28, W29, W30, W31, W32, W33, W34, W35, W36, W37, W38, W39, W40, W41, W42, W43, W44, W45,
    W46, W47, W48, W49, W50, W51, W52, W53, W54, W55, W56, W57, W58, W59, W60, W61, W62, W63, W64
}

class JdkValues implements Serializable {
    private static final long serialVersionUID = 1L;

    public Class<?> type;
    public List<Class<?>> types;
    public BigInteger big;
    public List<BigInteger> bigs;
    public TimeUnit unit;
    public char[] letters;
    public Object boxed;
}

class Clocks implements Serializable {
    private static final long serialVersionUID = 1L;

    public Duration timeout;
    public List<Duration> pauses;
    public LocalTime opens;
    public List<LocalTime> hours;
    public OffsetDateTime offset;
    public ZonedDateTime zoned;
    public List<ZonedDateTime> meetings;
}

class EnumSets implements Serializable {
    private static final long serialVersionUID = 1L;

    public EnumSet<Status> statuses;
    public EnumSet<Priority> priorities;
    public EnumSet<Wide> wide;
    public List<EnumSet<Status>> each;
}

class EnumMaps implements Serializable {
    private static final long serialVersionUID = 1L;

    public EnumMap<Status, Long> counts;
    public EnumMap<TimeUnit, Item> items;
}

class Views implements Serializable {
    private static final long serialVersionUID = 1L;

    public List<Item> items;
    public Map<String, Long> labels;
    public List<List<String>> rows;
    public Set<String> tags;
    public String title;
}

class Attributes extends LinkedHashMap<String, Object> {
    private static final long serialVersionUID = 1L;
}

class TagList extends ArrayList<String> {
    private static final long serialVersionUID = 1L;
}

class Ranking extends TreeMap<String, Integer> {
    private static final long serialVersionUID = 1L;

    public Ranking() {}
    public Ranking(Comparator<String> order) { super(order); } // Kryo needs it
}

class Bag<E> extends ArrayList<E> {
    private static final long serialVersionUID = 1L;
}

class Subclasses implements Serializable {
    private static final long serialVersionUID = 1L;

    public Attributes attributes;
    public TagList tags;
    public Ranking ranking;
    public Bag<Long> bag;
    public List<TagList> lists;
}

class Page extends ArrayList<Item> {
    private static final long serialVersionUID = 1L;

    public int total;
}

class Hooked implements Serializable {
    private static final long serialVersionUID = 1L;

    public BigDecimal price;
    public BigDecimal discount;
    public List<BigDecimal> parts;
    public long number;
    public Long boxed;
    public Item article;
}
