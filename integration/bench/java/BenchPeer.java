import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.Config;
import rdelay.support.SubscriptionLocks;

/** Redisson's side of the benchmark. See redisson.go for the protocol, and job.go for a job. */
public final class BenchPeer {
    private static final int PAYLOAD_SIZE = 64;

    record Request(String op, String address, String queue, int producers, int offers, long offerForNanos,
            long intervalNanos, long[] delaysInMillis, long firstSerial, int consumers) {}

    record Trace(int offered, long elapsedNanos, List<long[]> arrivals) {}

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private RedissonClient redisson;
    private RBlockingQueue<byte[]> ready;
    private RDelayedQueue<byte[]> pending;

    public static void main(String[] args) {
        try {
            BenchPeer peer = new BenchPeer();
            ObjectMapper json = new ObjectMapper();
            BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line; (line = lines.readLine()) != null; ) {
                System.out.println(json.writeValueAsString(peer.answer(json.readValue(line, Request.class))));
            }
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0); // Redisson's threads would keep the JVM alive.
    }

    private Object answer(Request request) throws Exception {
        switch (request.op) {
            case "version" -> {
                return Runtime.version().toString();
            }
            case "run" -> {
                return run(request);
            }
            case "connect" -> redisson = SubscriptionLocks.watch(Redisson.create(config(request.address)));
            case "open" -> {
                ready = redisson.getBlockingQueue(request.queue, ByteArrayCodec.INSTANCE);
                pending = redisson.getDelayedQueue(ready);
            }
            case "close" -> {
                redisson.shutdown(0, 30, SECONDS);
                System.gc(); // now, not during another contender's turn
            }
            default -> throw new IllegalArgumentException("unknown operation " + request.op);
        }
        return Map.of();
    }

    /** The defaults, but no thread waits for a connection, and no slow transfer times out. */
    private static Config config(String address) {
        Config config = new Config();
        config.useSingleServer()
                .setAddress("redis://" + address)
                .setConnectionPoolSize(128)
                .setConnectionMinimumIdleSize(66)
                .setTimeout(60_000);
        return config;
    }

    private Trace run(Request job) throws Exception {
        AtomicInteger claimed = new AtomicInteger();
        long began = System.nanoTime();
        List<Callable<List<long[]>>> tasks = new ArrayList<>();
        tasks.addAll(Collections.<Callable<List<long[]>>>nCopies(job.consumers, this::consume));
        tasks.addAll(Collections.<Callable<List<long[]>>>nCopies(job.producers, () -> {
            produce(job, claimed, began);
            return List.of();
        }));
        List<Future<List<long[]>>> finished = threads.invokeAll(tasks);
        long elapsed = System.nanoTime() - began;

        List<long[]> arrivals = new ArrayList<>();
        for (Future<List<long[]>> task : finished) {
            arrivals.addAll(task.get());
        }
        return new Trace(Math.min(claimed.get(), job.offers), elapsed, arrivals);
    }

    private void produce(Request job, AtomicInteger claimed, long began) {
        for (int i; System.nanoTime() - began < job.offerForNanos && (i = claimed.getAndIncrement()) < job.offers; ) {
            for (long wait; (wait = began + i * job.intervalNanos - System.nanoTime()) > 0; ) {
                LockSupport.parkNanos(wait);
            }
            long delay = job.delaysInMillis[i % job.delaysInMillis.length];
            ByteBuffer payload = ByteBuffer.allocate(PAYLOAD_SIZE).putLong(job.firstSerial + i).putLong(micros() + delay * 1000);
            pending.offer(payload.array(), delay, MILLISECONDS);
        }
    }

    private List<long[]> consume() throws InterruptedException {
        List<long[]> arrivals = new ArrayList<>();
        while (true) {
            ByteBuffer payload = ByteBuffer.wrap(ready.take());
            long serial = payload.getLong();
            if (serial < 0) {
                return arrivals;
            }
            arrivals.add(new long[] {serial, payload.getLong(), micros()});
        }
    }

    private static long micros() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
    }
}
