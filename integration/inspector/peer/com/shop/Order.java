package com.shop;

import java.util.ArrayList;
import java.util.List;

public class Order {
    long id;
    String customer;
    List<String> tags = new ArrayList<>();

    @Override
    public String toString() {
        return id + " " + customer + " " + tags;
    }
}
