package com.shop;

import java.io.Serializable;

public abstract class Event implements Serializable {
    long orderId;

    public static class Shipped extends Event {
        String carrier;
    }

    public static class Refunded extends Event {
        long cents;
    }
}
