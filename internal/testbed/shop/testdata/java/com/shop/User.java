package com.shop;

import java.io.Serializable;

public class User implements Serializable {
    Long id;
    String name;
    Integer age;
}
