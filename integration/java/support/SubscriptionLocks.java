package rdelay.support;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

/**
 * Keeps a race in Redisson from failing tests. Its AsyncSemaphore can miss a waiter that
 * arrives during a release, and getDelayedQueue, which takes one such lock twice in a row,
 * then times out. Only subscribing is touched, and none of the queue's own code.
 */
public final class SubscriptionLocks {
    private SubscriptionLocks() {}

    /** Has each of the client's locks look for a missed waiter once a second. */
    public static RedissonClient watch(RedissonClient client) {
        try {
            Object service = ((Redisson) client).getCommandExecutor().getConnectionManager().getSubscribeService();
            List<Object> locks = new ArrayList<>(List.of((Object[]) field(service, "locks")));
            locks.add(field(service, "freePubSubLock"));
            Method wake = locks.get(0).getClass().getDeclaredMethod("tryRun");
            wake.setAccessible(true);
            Executors.newSingleThreadScheduledExecutor(SubscriptionLocks::daemon)
                    .scheduleWithFixedDelay(() -> locks.forEach(lock -> invoke(wake, lock)), 1, 1, SECONDS);
            return client;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this Redisson keeps its subscription locks elsewhere", e);
        }
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    private static void invoke(Method method, Object target) {
        try {
            method.invoke(target);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "subscription-locks");
        thread.setDaemon(true);
        return thread;
    }
}
