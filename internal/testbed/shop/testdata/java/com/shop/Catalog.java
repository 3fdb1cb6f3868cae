package com.shop;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The rarer shapes, and classes that some or all codecs cannot carry. */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
public class Catalog implements Serializable {
    Box<Instant> lastChange;
    Map<Priority, Set<Long>> byPriority;
    Attributes attributes;
    Page<String> names;
    Item[] featured;
    Event cause;
    Object extra;

    public record Item(String sku, List<Long> prices) implements Serializable {}

    public static class Box<T> implements Serializable {
        T value;
        List<T> history;
        Box<T> next;
    }

    public enum Priority {
        LOW(10),
        HIGH(20) {};

        @JsonValue
        final int code;

        Priority(int code) {
            this.code = code;
        }
    }

    public static class Attributes extends LinkedHashMap<String, Object> {}

    public static class Page<E> extends ArrayList<E> {
        int total;
    }

    public static class Account {
        Profile profile;
    }

    public static class Profile {
        String name;
        Locale locale;
    }

    public static class Nest<T> {
        Nest<List<T>> next;
    }

    public static class Signed implements Serializable {
        String text;

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeUTF(text);
        }
    }
}
