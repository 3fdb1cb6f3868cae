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
import org.redisson.client.codec.Codec;
import org.redisson.codec.JsonJacksonCodec;
import org.redisson.codec.Kryo5Codec;
import org.redisson.codec.SnappyCodecV2;
import org.redisson.codec.TypedJsonJacksonCodec;

/**
 * Answers lines of tab-separated fields. "write SETUP CLASS SEED" gives the payload of a random
 * object, and both dumps of what Java reads from it. "read SETUP CLASS PAYLOAD" gives the exact dump.
 */
public final class Peer {
    private static final Map<String, Codec> CODECS = new HashMap<>();

    public static void main(String[] args) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            try {
                System.out.println("ok\t" + answer(request.split("\t")));
            } catch (Exception e) {
                System.out.println("error\t" + e.toString().replaceAll("\\s+", " "));
            }
        }
    }

    private static String answer(String[] request) throws Exception {
        Class<?> type = Class.forName(request[2]);
        String key = request[1].equals("typed") ? request[2] : request[1];
        Codec codec = CODECS.get(key);
        if (codec == null) {
            CODECS.put(key, codec = codec(request[1], type));
        }
        if (request[0].equals("read")) {
            return new Dump(true).of(decode(codec, request[3]));
        }
        String payload = ByteBufUtil.hexDump(codec.getValueEncoder().encode(new Objects(Long.parseLong(request[3])).make(type)));
        Object read = decode(codec, payload);
        return payload + "\t" + new Dump(false).of(read) + "\t" + new Dump(true).of(read);
    }

    private static Object decode(Codec codec, String payload) throws IOException {
        return codec.getValueDecoder().decode(Unpooled.wrappedBuffer(HexFormat.of().parseHex(payload)), null);
    }

    private static Codec codec(String setup, Class<?> type) throws ReflectiveOperationException {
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
