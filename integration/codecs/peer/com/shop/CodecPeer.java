package com.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.jsontype.impl.LaissezFaireSubTypeValidator;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.text.SimpleDateFormat;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.Codec;
import org.redisson.codec.CompositeCodec;
import org.redisson.codec.JsonJacksonCodec;
import org.redisson.codec.TypedJsonJacksonCodec;
import org.redisson.config.Config;
import rdelay.support.SubscriptionLocks;

/**
 * Runs Redisson's codecs for the Go tests. A request is one line of tab-separated fields: the
 * operation, the setup, the shape, the description of a value, and one argument. The reply is
 * "ok" or "error", a tab, and the result or the cause.
 */
public final class CodecPeer {
    private final Map<String, Codec> codecs = new HashMap<>();
    private final Map<String, RDelayedQueue<Object>> queues = new HashMap<>();
    private RedissonClient redisson;

    /** The only argument, if any, is the address of Redis. */
    public static void main(String[] args) throws IOException {
        CodecPeer peer = new CodecPeer();
        if (args.length > 0) {
            Config config = new Config();
            config.useSingleServer().setAddress("redis://" + args[0]).setConnectionMinimumIdleSize(1);
            peer.redisson = SubscriptionLocks.watch(Redisson.create(config));
        }
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            String[] fields = request.split("\t", -1);
            try {
                System.out.println("ok\t" + peer.run(fields[0], fields[1], fields[2], fields[3], fields[4]));
            } catch (Exception e) {
                System.out.println("error\t" + brief(e.toString()));
            }
        }
        System.exit(0); // Redisson's threads would keep the JVM alive.
    }

    private String run(String operation, String setup, String shape, String description, String argument) throws Exception {
        Codec codec = codec(setup, Values.declaredType(shape).getRawClass());
        Object value = Values.build(shape, operation.equals("encode") ? Flavor.valueOf(argument) : Flavor.USUAL, description);
        return switch (operation) {
            case "encode" -> {
                ByteBuf payload = codec.getValueEncoder().encode(value);
                String hex = ByteBufUtil.hexDump(payload);
                payload.release();
                yield hex;
            }
            case "decode" -> compare(codec.getValueDecoder().decode(Unpooled.wrappedBuffer(HexFormat.of().parseHex(argument)), null), value);
            // Jackson carries the algorithm that Double.toString has had since Java 19.
            case "print" -> (String) NumberOutput.class.getMethod("toString", value instanceof Float ? float.class : double.class, boolean.class)
                    .invoke(null, value, true);
            case "offer" -> {
                pending(argument, codec).offer(value, 1, TimeUnit.MILLISECONDS);
                yield "";
            }
            case "never" -> {
                pending(argument, codec).offer(value, Long.MAX_VALUE, TimeUnit.MILLISECONDS);
                yield "";
            }
            case "postpone" -> {
                pending(argument, codec).offer(value, 1, TimeUnit.HOURS);
                yield "";
            }
            case "remove" -> String.valueOf(pending(argument, codec).remove(value));
            case "take" -> compare(redisson.getBlockingQueue(argument, codec).poll(30, TimeUnit.SECONDS), value);
            default -> throw new IllegalArgumentException(operation);
        };
    }

    private static String compare(Object got, Object want) throws IllegalAccessException {
        return Values.dump(got).equals(Values.dump(want)) ? "same" : brief("got " + Values.dump(got));
    }

    private static String brief(String text) {
        return text.substring(0, Math.min(text.length(), 600)).replaceAll("[^ -~]", "?");
    }

    @SuppressWarnings("deprecation")
    private RDelayedQueue<Object> pending(String name, Codec codec) {
        RBlockingQueue<Object> ready = redisson.getBlockingQueue(name, codec);
        return queues.computeIfAbsent(name, unused -> redisson.getDelayedQueue(ready));
    }

    private Codec codec(String setup, Class<?> valueClass) throws ReflectiveOperationException {
        String key = setup.startsWith("typed") ? setup + " " + valueClass.getName() : setup;
        if (!codecs.containsKey(key)) {
            codecs.put(key, newCodec(setup, valueClass));
        }
        return codecs.get(key);
    }

    private static Codec newCodec(String setup, Class<?> valueClass) throws ReflectiveOperationException {
        String[] layers = setup.split(" around ");
        if (layers.length == 2) {
            return (Codec) Class.forName("org.redisson.codec." + layers[0]).getConstructor(Codec.class)
                    .newInstance(newCodec(layers[1], valueClass));
        }
        return switch (setup) {
            case "string", "long", "integer", "double" ->
                    stock("client.codec." + Character.toUpperCase(setup.charAt(0)) + setup.substring(1));
            case "bytes" -> stock("client.codec.ByteArray");
            case "kryo" -> stock("codec.Kryo5");
            case "kryo-references" -> (Codec) stock("codec.Kryo5").getClass()
                    .getConstructor(Set.class, boolean.class).newInstance(Set.of(), true);
            case "kryo-allowed" -> (Codec) stock("codec.Kryo5").getClass()
                    .getConstructor(Set.class, boolean.class).newInstance(Set.of("com.shop.Item"), false);
            case "composite" -> new CompositeCodec(stock("client.codec.String"), stock("codec.Kryo5"), stock("codec.JsonJackson"));
            case "marshalling" -> stock("codec.Marshalling");
            case "serialization" -> stock("codec.Serialization");
            case "msgpack", "msgpack-4.2" -> stock("codec.MsgPackJackson");
            case "jackson", "jackson-4.2" -> stock("codec.JsonJackson");
            case "jackson3" -> stock("codec.JsonJackson3");
            case "jackson-iso" -> new JsonJacksonCodec(withJavaTime().disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS));
            case "typed", "typed-4.3" -> new TypedJsonJacksonCodec(valueClass);
            case "typed3" -> (Codec) Class.forName("org.redisson.codec.TypedJsonJackson3Codec")
                    .getConstructor(Class.class).newInstance(valueClass);
            case "typed-property" -> new TypedJsonJacksonCodec(valueClass, withTyping(JsonTypeInfo.As.PROPERTY));
            case "typed-wrapper" -> {
                SimpleDateFormat format = new SimpleDateFormat("yyyy-MM-dd HH:mm:ss");
                format.setTimeZone(TimeZone.getTimeZone("GMT+8"));
                yield new TypedJsonJacksonCodec(valueClass, withTyping(JsonTypeInfo.As.WRAPPER_ARRAY).setDateFormat(format));
            }
            default -> throw new IllegalArgumentException(setup);
        };
    }

    /** Some codecs are missing from some releases, so none is named in the source. */
    private static Codec stock(String name) throws ReflectiveOperationException {
        return (Codec) Class.forName("org.redisson." + name + "Codec").getConstructor().newInstance();
    }

    private static ObjectMapper withJavaTime() {
        return new ObjectMapper().registerModule(new JavaTimeModule());
    }

    private static ObjectMapper withTyping(JsonTypeInfo.As as) {
        return withJavaTime().activateDefaultTyping(LaissezFaireSubTypeValidator.instance, ObjectMapper.DefaultTyping.NON_FINAL, as);
    }
}
