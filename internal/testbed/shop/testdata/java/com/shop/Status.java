package com.shop;

public enum Status { NEW, PAID, CLOSED }
