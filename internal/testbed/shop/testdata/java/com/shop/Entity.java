package com.shop;

import java.io.Serializable;

public abstract class Entity<K> implements Serializable {
    public K id;
}
