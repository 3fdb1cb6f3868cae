package com.shop;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Date;
import java.util.List;
import java.util.Set;

public class Order extends Entity<Long> {
    private static final long serialVersionUID = 42;
    static int made;

    @JsonProperty("customer_name")
    public String customer;
    public BigDecimal total;
    public Status status;
    @JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss", timezone = "GMT+8")
    public Date createdAt;
    public Set<String> tags;
    public List<Item> items;
    @JsonIgnore
    public int attempts;
    transient Thread owner;

    public boolean isPaid() {
        return status == Status.PAID;
    }

    public static final class Item implements Serializable {
        public String sku;
        public int count;
    }
}
