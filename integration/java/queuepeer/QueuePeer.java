import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.codec.Codec;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import rdelay.support.SubscriptionLocks;

/**
 * Drives Redisson's queues for the Go package javapeer.
 *
 * <p>A request is one line of tab-separated Base64 fields: the operation, the queue's name and
 * the arguments. The reply is "ok" and the results, or "error" and a stack trace, in that form.
 */
public final class QueuePeer {
    private record Queue(RDelayedQueue<Object> pending, RBlockingQueue<Object> ready, boolean binary) {
        Object value(byte[] field) {
            return binary ? field : text(field);
        }
    }

    private final RedissonClient redisson;
    private final TransferSwitch transfer;
    private final Map<String, Queue> queues = new HashMap<>();

    private QueuePeer(Config config) throws ReflectiveOperationException {
        redisson = SubscriptionLocks.watch(Redisson.create(config));
        transfer = TransferSwitch.install(redisson);
    }

    /** The arguments are "single ADDRESS", "cluster ADDRESS..." or "sentinel MASTER ADDRESS...". */
    public static void main(String[] args) {
        try {
            QueuePeer peer = new QueuePeer(config(args));
            BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String request; (request = requests.readLine()) != null; ) {
                System.out.println(peer.reply(request));
            }
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0); // Redisson's threads would keep the JVM alive.
    }

    private static Config config(String[] args) {
        Config config = new Config().setThreads(2).setNettyThreads(2);
        // Reads go to the master, so that a test sees its own writes.
        switch (args[0]) {
            case "single" -> config.useSingleServer()
                    .setTimeout(60_000) // its own remove holds Redis for seconds on a long list
                    .setAddress(urls(args, 1)[0])
                    .setConnectionMinimumIdleSize(2);
            case "cluster" -> config.useClusterServers()
                    .setScanInterval(200)
                    .setReadMode(ReadMode.MASTER)
                    .setMasterConnectionMinimumIdleSize(2)
                    .addNodeAddress(urls(args, 1));
            case "sentinel" -> config.useSentinelServers()
                    .setMasterName(args[1])
                    .setScanInterval(200)
                    .setReadMode(ReadMode.MASTER)
                    .setMasterConnectionMinimumIdleSize(2)
                    .addSentinelAddress(urls(args, 2));
            default -> throw new IllegalArgumentException("unknown topology " + args[0]);
        }
        return config;
    }

    private static String[] urls(String[] args, int from) {
        return Arrays.stream(args).skip(from).map(address -> "redis://" + address).toArray(String[]::new);
    }

    private String reply(String request) {
        List<byte[]> fields = Arrays.stream(request.split("\t", -1)).map(Base64.getDecoder()::decode).toList();
        try {
            return line("ok", run(text(fields.get(0)), text(fields.get(1)), fields.subList(2, fields.size())));
        } catch (Exception e) {
            StringWriter trace = new StringWriter();
            e.printStackTrace(new PrintWriter(trace));
            return line("error", List.of(trace));
        }
    }

    private List<?> run(String operation, String name, List<byte[]> args) throws Exception {
        Queue queue = queues.get(name);
        return switch (operation) {
            case "open" -> {
                queues.put(name, open(name, text(args.get(0)), Boolean.parseBoolean(text(args.get(1)))));
                yield List.of();
            }
            case "offer" -> {
                long delay = Long.parseLong(text(args.get(0)));
                for (byte[] field : args.subList(1, args.size())) {
                    queue.pending.offer(queue.value(field), delay, MILLISECONDS);
                }
                yield List.of();
            }
            case "destroy" -> {
                queue.pending.destroy();
                yield List.of();
            }
            case "size" -> List.of(queue.pending.size());
            case "readAll" -> queue.pending.readAll();
            case "contains" -> List.of(queue.pending.contains(queue.value(args.get(0))));
            case "remove" -> List.of(queue.pending.remove(queue.value(args.get(0))));
            case "peek" -> optional(queue.pending.peek());
            case "poll" -> optional(queue.pending.poll());
            case "take" -> List.of(queue.ready.take());
            case "pollReady" -> {
                long timeout = Long.parseLong(text(args.get(0)));
                yield optional(timeout == 0 ? queue.ready.poll() : queue.ready.poll(timeout, MILLISECONDS));
            }
            case "put" -> {
                queue.ready.put(queue.value(args.get(0)));
                yield List.of();
            }
            default -> throw new IllegalArgumentException("unknown operation " + operation);
        };
    }

    private Queue open(String name, String codecClass, boolean transfers) throws ReflectiveOperationException {
        Codec codec = (Codec) Class.forName(codecClass).getConstructor().newInstance();
        RBlockingQueue<Object> ready = redisson.getBlockingQueue(name, codec);
        transfer.on = transfers;
        return new Queue(redisson.getDelayedQueue(ready), ready, codec instanceof ByteArrayCodec);
    }

    private static List<?> optional(Object value) {
        return Stream.ofNullable(value).toList();
    }

    private static String text(byte[] field) {
        return new String(field, UTF_8);
    }

    private static String line(String status, List<?> results) {
        List<String> fields = new ArrayList<>(List.of(field(status)));
        results.forEach(result -> fields.add(field(result)));
        return String.join("\t", fields);
    }

    private static String field(Object value) {
        return Base64.getEncoder().encodeToString(value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8));
    }
}
