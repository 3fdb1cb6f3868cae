package com.shop;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.redisson.Redisson;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import rdelay.support.SubscriptionLocks;

/**
 * Offers tasks to the queue "orders" with Redisson's default codec. The argument is the
 * server's URL. Each line of input is a kind, an order's ID and a delay in minutes.
 */
public final class Shop {
    public static void main(String[] args) throws Exception {
        Config config = new Config();
        config.useSingleServer().setAddress(args[0]).setConnectionMinimumIdleSize(1);
        RedissonClient redisson = SubscriptionLocks.watch(Redisson.create(config));
        RDelayedQueue<Task> orders = redisson.getDelayedQueue(redisson.<Task>getBlockingQueue("orders"));
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String request; (request = requests.readLine()) != null; ) {
            String[] fields = request.split(" ");
            Task task = new Task();
            task.kind = fields[0];
            task.orderId = Long.parseLong(fields[1]);
            task.customer = "ann@example.com";
            orders.offer(task, Long.parseLong(fields[2]), MINUTES);
            System.out.println("ok");
        }
        System.exit(0); // Redisson's threads would keep the JVM alive.
    }
}
