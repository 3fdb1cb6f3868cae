package com.shop;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** The app before the change. */
final class Samples {
    static Object make(String number) {
        Order order = new Order();
        order.id = Long.valueOf(number);
        order.sku = "sku-" + number;
        order.items = new ArrayList<>(List.of(new Item()));
        return order;
    }
}

enum Status { NEW, PAID }

class Order implements Serializable {
    Long id;
    List<Item> items;
    String sku;
    Status status = Status.PAID;

    @Override
    public String toString() {
        return id + " " + sku + " " + status + " " + items.get(0).count;
    }
}

class Item implements Serializable {
    int count = 3;
}
