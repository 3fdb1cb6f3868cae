package com.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.Codec;
import org.redisson.config.Config;
import rdelay.support.SubscriptionLocks;

/**
 * Runs one release of an app, whose class Samples makes its objects. A request is a line of
 * tab-separated fields: an operation, a codec and arguments. The reply is "ok" or "error", a tab,
 * and the result.
 */
public final class Peer {
    private static final Map<String, RDelayedQueue<Object>> queues = new HashMap<>();
    private static RedissonClient redisson;

    /** The only argument, if any, is the address of Redis. */
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            Config config = new Config();
            config.useSingleServer().setAddress("redis://" + args[0]).setConnectionMinimumIdleSize(1);
            redisson = SubscriptionLocks.watch(Redisson.create(config));
        }
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            try {
                System.out.println("ok\t" + run(request.split("\t")));
            } catch (Exception e) {
                System.out.println("error\t" + e.toString().replaceAll("[^ -~]", "?"));
            }
        }
        System.exit(0); // Redisson's threads would keep the JVM alive.
    }

    @SuppressWarnings("deprecation")
    private static Object run(String[] request) throws Exception {
        Codec codec = codec(request[1]);
        String subject = request[2];
        switch (request[0]) {
            case "encode":
                return ByteBufUtil.hexDump(codec.getValueEncoder().encode(Samples.make(subject)));
            case "decode":
                return codec.getValueDecoder().decode(Unpooled.wrappedBuffer(HexFormat.of().parseHex(subject)), null);
            case "offer":
                queues.computeIfAbsent(subject, name -> redisson.getDelayedQueue(redisson.getBlockingQueue(name, codec)))
                        .offer(Samples.make(request[3]), Long.parseLong(request[4]), TimeUnit.MILLISECONDS);
                return "";
            default:
                return redisson.getBlockingQueue(subject, codec).poll(30, TimeUnit.SECONDS);
        }
    }

    private static Codec codec(String name) throws ReflectiveOperationException {
        if (name.equals("references")) {
            return (Codec) Class.forName("org.redisson.codec.Kryo5Codec").getConstructor(Set.class, boolean.class).newInstance(Set.of(), true);
        }
        return (Codec) Class.forName("org.redisson.codec." + name).getConstructor().newInstance();
    }
}
