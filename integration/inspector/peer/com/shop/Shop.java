package com.shop;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import rdelay.support.SubscriptionLocks;

/** A shop with Redisson's default codec, which answers "offer ID CUSTOMER MINUTES", "size" and "take". */
public final class Shop {
    public static void main(String[] args) throws Exception {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://" + args[0]).setConnectionMinimumIdleSize(1).setTimeout(30_000);
        RedissonClient redisson = SubscriptionLocks.watch(Redisson.create(config));
        RBlockingQueue<Order> ready = redisson.getBlockingQueue("orders");
        RDelayedQueue<Order> pending = redisson.getDelayedQueue(ready);

        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String request; (request = requests.readLine()) != null; ) {
            String[] words = request.split(" ");
            if (words[0].equals("offer")) {
                Order order = new Order();
                order.id = Long.parseLong(words[1]);
                order.customer = words[2];
                order.tags.add("gift");
                pending.offer(order, Long.parseLong(words[3]), MINUTES);
            }
            System.out.println(words[0].equals("take") ? ready.take() : pending.size());
        }
        System.exit(0); // Redisson's threads would keep the JVM alive.
    }
}
