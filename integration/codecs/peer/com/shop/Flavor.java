package com.shop;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;

/** The classes to use where a field declares only List, Set or Map. Contents they refuse get the usual ones. */
enum Flavor {
    USUAL, IMMUTABLE, SINGLETON, LINKED, SORTED, CONCURRENT, LEGACY, UNMODIFIABLE,
    /** The usual classes, and one instance for all values that are equal. */
    SHARED;

    List<Object> list(List<Object> elements) {
        return switch (this) {
            case IMMUTABLE -> elements.contains(null) ? elements : List.copyOf(elements);
            case SINGLETON -> elements.isEmpty() ? Collections.emptyList()
                    : elements.size() == 1 ? Collections.singletonList(elements.get(0)) : elements;
            case LINKED -> new LinkedList<>(elements);
            case SORTED -> Arrays.asList(elements.toArray());
            case CONCURRENT -> new CopyOnWriteArrayList<>(elements);
            case LEGACY -> new Vector<>(elements);
            case UNMODIFIABLE -> Collections.unmodifiableList(elements);
            case USUAL, SHARED -> elements;
        };
    }

    Set<Object> set(List<Object> elements) {
        return switch (elements.contains(null) ? USUAL : this) {
            case IMMUTABLE -> Set.copyOf(elements);
            case SINGLETON -> elements.isEmpty() ? Collections.emptySet()
                    : elements.size() == 1 ? Collections.singleton(elements.get(0)) : new HashSet<>(elements);
            case LINKED -> new LinkedHashSet<>(elements);
            case SORTED -> new TreeSet<>(elements);
            case CONCURRENT -> new CopyOnWriteArraySet<>(elements);
            case UNMODIFIABLE -> Collections.unmodifiableSet(new HashSet<>(elements));
            case USUAL, LEGACY, SHARED -> new HashSet<>(elements);
        };
    }

    Map<Object, Object> map(Map<Object, Object> entries) {
        var first = entries.entrySet().stream().findFirst().orElse(null);
        return switch (entries.containsValue(null) ? USUAL : this) {
            case IMMUTABLE -> Map.copyOf(entries);
            case SINGLETON -> first == null ? Collections.emptyMap()
                    : entries.size() == 1 ? Collections.singletonMap(first.getKey(), first.getValue()) : entries;
            case LINKED -> entries;
            case SORTED -> entries.size() % 2 == 0 ? new ConcurrentSkipListMap<>(entries) : new TreeMap<>(entries);
            case CONCURRENT -> new ConcurrentHashMap<>(entries);
            case LEGACY -> new Hashtable<>(entries);
            case UNMODIFIABLE -> Collections.unmodifiableMap(entries);
            case USUAL, SHARED -> {
                // One by one, as a program fills it: the table's size is part of some payloads.
                Map<Object, Object> map = new HashMap<>();
                entries.forEach(map::put);
                yield map;
            }
        };
    }
}
