package com.shop;

/** What the shop of the runbook and of the incident benchmark schedules. */
public class Task {
    String kind;
    long orderId;
    String customer;
    long createdAt;
}
