package com.shop;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** The app after the change. In Kryo, retries comes just before sku, so each payload fits both versions. */
final class Samples {
    static Object make(String number) {
        Order order = new Order();
        order.id = Long.valueOf(number);
        order.sku = "sku-" + number;
        order.retries = (int) (order.id % 4);
        order.items = new ArrayList<>(List.of(new Item()));
        return order;
    }
}

enum Status { NEW, PAID, REFUNDED }

class Order implements Serializable {
    Long id;
    List<Item> items;
    int retries;
    String sku;
    Status status = Status.PAID;

    @Override
    public String toString() {
        return id + " " + sku + " " + status + " " + items.get(0).count + " " + retries;
    }
}

class Item implements Serializable {
    long count = 3;
}
