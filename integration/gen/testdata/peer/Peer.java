package peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.Codec;
import org.redisson.config.Config;
import org.redisson.codec.JsonJacksonCodec;
import org.redisson.codec.Kryo5Codec;
import org.redisson.codec.SnappyCodecV2;
import org.redisson.codec.TypedJsonJacksonCodec;
import rdelay.support.SubscriptionLocks;

/**
 * Answers lines of tab-separated fields. "write SETUP CLASS SEED" gives the payload of a random
 * object, and both dumps of what Java reads from it. "read SETUP CLASS PAYLOAD" gives the exact dump.
 * "fill SETUP CLASS COUNT ADDRESS QUEUE" offers the objects of the first seeds, and "take SETUP CLASS QUEUE"
 * gives the plain dump of an item that is due.
 */
public final class Peer {
    private static final Map<String, Codec> CODECS = new HashMap<>();
    private static RedissonClient redisson;

    public static void main(String[] args) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            try {
                System.out.println("ok\t" + answer(request.split("\t")));
            } catch (Exception e) {
                System.out.println("error\t" + e.toString().replaceAll("\\s+", " "));
            }
        }
        System.exit(0); // Redisson has threads of its own
    }

    private static String answer(String[] request) throws Exception {
        Class<?> type = Class.forName(request[2]);
        String key = request[1].contains("typed") || request[1].contains("plain") ? request[1] + request[2] : request[1];
        Codec codec = CODECS.get(key);
        if (codec == null) {
            CODECS.put(key, codec = codec(request[1], type));
        }
        if (request[0].equals("read")) {
            return new Dump(true).of(decode(codec, request[3]));
        }
        if (request[0].equals("fill")) {
            fill(codec, type, Integer.parseInt(request[3]), request[4], request[5]);
            return "";
        }
        if (request[0].equals("take")) {
            RBlockingQueue<Object> ready = redisson.getBlockingQueue(request[3], codec);
            redisson.getDelayedQueue(ready);
            return new Dump(false).of(ready.take());
        }
        String payload = ByteBufUtil.hexDump(codec.getValueEncoder().encode(new Objects(Long.parseLong(request[3])).make(type)));
        Object read = decode(codec, payload);
        return payload + "\t" + new Dump(false).of(read) + "\t" + new Dump(true).of(read);
    }

    @SuppressWarnings("deprecation")
    private static void fill(Codec codec, Class<?> type, int count, String address, String queue) throws Exception {
        if (redisson == null) {
            Config config = new Config();
            config.useSingleServer().setAddress("redis://" + address).setConnectionMinimumIdleSize(1).setTimeout(60_000);
            redisson = SubscriptionLocks.watch(Redisson.create(config));
        }
        RBlockingQueue<Object> ready = redisson.getBlockingQueue(queue, codec);
        RDelayedQueue<Object> delayed = redisson.getDelayedQueue(ready);
        for (int seed = 0; seed < count; seed++) {
            delayed.offer(new Objects(seed).make(type), 1 + seed, TimeUnit.HOURS);
        }
        delayed.destroy();
    }

    private static Object decode(Codec codec, String payload) throws IOException {
        return codec.getValueDecoder().decode(Unpooled.wrappedBuffer(HexFormat.of().parseHex(payload)), null);
    }

    static Codec codec(String setup, Class<?> type) throws ReflectiveOperationException {
        if (setup.contains("=")) {
            return new Mappers(setup).codec(type);
        }
        ObjectMapper mapper = new ObjectMapper().registerModule(new JavaTimeModule()).disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        return switch (setup) {
            case "references" -> Kryo5Codec.class.getConstructor(Set.class, boolean.class).newInstance(Set.of(), true);
            case "JsonJackson" -> new JsonJacksonCodec(mapper);
            case "typed" -> new TypedJsonJacksonCodec(type, mapper);
            case "SnappyV2" -> new SnappyCodecV2();
            default -> (Codec) Class.forName("org.redisson.codec." + setup + "Codec").getConstructor().newInstance();
        };
    }
}
