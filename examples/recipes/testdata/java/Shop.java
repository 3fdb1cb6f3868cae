import com.shop.Order;
import com.shop.Status;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Date;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import rdelay.support.SubscriptionLocks;

/**
 * Offers the timeouts of orders, and closes those that fall due. It answers each line of input
 * with one: "place FIRST COUNT MILLIS", "size" or "closed".
 */
@SuppressWarnings("deprecation")
public final class Shop {
    public static void main(String[] args) throws Exception {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://" + args[0]).setConnectionMinimumIdleSize(1).setTimeout(60_000);
        RedissonClient redisson = SubscriptionLocks.watch(Redisson.create(config));
        RBlockingQueue<Order> due = redisson.getBlockingQueue("orders");
        RDelayedQueue<Order> timeouts = redisson.getDelayedQueue(due);
        Queue<Long> closed = new ConcurrentLinkedQueue<>();
        due.subscribeOnElements((Order order) -> {
            closed.add(order.id);
        });

        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            String[] words = line.split(" ");
            if (words[0].equals("place")) {
                for (long i = 0; i < Long.parseLong(words[2]); i++) {
                    timeouts.offer(order(Long.parseLong(words[1]) + i), Long.parseLong(words[3]), TimeUnit.MILLISECONDS);
                }
            }
            System.out.println(words[0].equals("closed") ? closed : timeouts.size());
        }
        System.exit(0);
    }

    /** An order with fields that the payment service cannot know. */
    private static Order order(long id) {
        Order order = new Order();
        order.id = id;
        order.customer = UUID.randomUUID().toString();
        order.createdAt = new Date();
        order.status = Status.NEW;
        return order;
    }
}
