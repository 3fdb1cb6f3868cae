package com.shop;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import rdelay.support.SubscriptionLocks;

/** Offers one order with Redisson's default codec, and exits. */
public final class App {
    @SuppressWarnings("deprecation")
    public static void main(String[] args) {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://" + args[0]).setConnectionMinimumIdleSize(1);
        RedissonClient redisson = SubscriptionLocks.watch(Redisson.create(config));

        Order.Item item = new Order.Item();
        item.sku = "book";
        item.count = 2;
        Order order = new Order();
        order.id = 1829123456789012345L;
        order.customer = "ann";
        order.total = new BigDecimal("19.90");
        order.status = Status.NEW;
        order.items = new ArrayList<>(List.of(item));
        redisson.getDelayedQueue(redisson.getBlockingQueue("orders")).offer(order, 100, TimeUnit.MILLISECONDS);
        System.exit(0);
    }
}
