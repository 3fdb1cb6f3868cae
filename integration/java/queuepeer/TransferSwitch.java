import java.lang.reflect.Field;
import org.redisson.QueueTransferService;
import org.redisson.QueueTransferTask;
import org.redisson.api.RedissonClient;

/**
 * Lets a delayed queue be opened without its transfer, so that a test knows who moved an item.
 * Redisson has no setting for that, and a timer can outlive {@code destroy()}.
 */
final class TransferSwitch extends QueueTransferService {
    /** Whether the queues that are opened from now on transfer. */
    boolean on = true;

    static TransferSwitch install(RedissonClient redisson) throws ReflectiveOperationException {
        Object owner = redisson;
        Field field;
        try {
            field = owner.getClass().getDeclaredField("queueTransferService");
        } catch (NoSuchFieldException movedInLaterReleases) {
            owner = redisson.getClass().getMethod("getServiceManager").invoke(redisson);
            field = owner.getClass().getDeclaredField("queueTransferService");
        }
        TransferSwitch service = new TransferSwitch();
        field.setAccessible(true);
        field.set(owner, service);
        return service;
    }

    @Override
    public void schedule(String name, QueueTransferTask task) {
        if (on) {
            super.schedule(name, task);
        }
    }
}
