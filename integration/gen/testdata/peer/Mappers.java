package peer;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.*;
import com.fasterxml.jackson.databind.jsontype.impl.LaissezFaireSubTypeValidator;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.fasterxml.jackson.datatype.jsr310.deser.*;
import com.fasterxml.jackson.datatype.jsr310.ser.*;
import java.text.SimpleDateFormat;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import org.redisson.client.codec.BaseCodec;
import org.redisson.client.codec.Codec;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.Decoder;
import org.redisson.client.protocol.Encoder;
import org.redisson.codec.JsonJacksonCodec;
import org.redisson.codec.TypedJsonJacksonCodec;

/** Makes a codec as an app would, from a setup like "codec=typed;naming=SNAKE_CASE;around=LZ4Codec". */
final class Mappers {
    private final Map<String, String> settings = new HashMap<>();

    Mappers(String setup) {
        for (String setting : setup.split(";")) {
            settings.put(setting.split("=")[0], setting.split("=")[1]);
        }
    }

    Codec codec(Class<?> type) throws ReflectiveOperationException {
        Codec codec = switch (settings.get("codec")) {
            case "stock" -> new JsonJacksonCodec(mapper());
            case "typed" -> new TypedJsonJacksonCodec(type, mapper());
            case "plain" -> inString(StringCodec.INSTANCE, type);
            case "plain in Kryo" -> inString(Peer.codec("Kryo5", type), type);
            case "typed3" -> (Codec) Class.forName("org.redisson.codec.TypedJsonJackson3Codec").getConstructor(Class.class).newInstance(type);
            default -> Peer.codec(settings.get("codec"), type);
        };
        String around = settings.get("around");
        return around == null ? codec : (Codec) Class.forName("org.redisson.codec." + around).getConstructor(Codec.class).newInstance(codec);
    }

    private Codec inString(Codec outer, Class<?> type) throws ReflectiveOperationException {
        ObjectMapper mapper = mapper();
        return new BaseCodec() {
            public Encoder getValueEncoder() {
                return value -> outer.getValueEncoder().encode(mapper.writeValueAsString(value));
            }

            public Decoder<Object> getValueDecoder() {
                return (buf, state) -> mapper.readValue((String) outer.getValueDecoder().decode(buf, state), type);
            }
        };
    }

    @SuppressWarnings("deprecation")
    private ObjectMapper mapper() throws ReflectiveOperationException {
        ObjectMapper mapper = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).disable(SerializationFeature.FAIL_ON_EMPTY_BEANS);
        JavaTimeModule module = new JavaTimeModule();
        for (var setting : new TreeMap<>(settings).entrySet()) {
            String value = setting.getValue();
            switch (setting.getKey()) {
                case "naming" -> mapper.setPropertyNamingStrategy((PropertyNamingStrategy) PropertyNamingStrategies.class.getField(value).get(null));
                case "typing" -> mapper.activateDefaultTyping(LaissezFaireSubTypeValidator.instance,
                        ObjectMapper.DefaultTyping.valueOf(value.split(" ")[0]), JsonTypeInfo.As.valueOf(value.split(" ")[1]));
                case "Date" -> {
                    SimpleDateFormat format = new SimpleDateFormat(value);
                    format.setTimeZone(TimeZone.getTimeZone(settings.get("zone")));
                    mapper.setDateFormat(format);
                }
                case "LocalDateTime" -> module.addSerializer(new LocalDateTimeSerializer(DateTimeFormatter.ofPattern(value)))
                        .addDeserializer(LocalDateTime.class, new LocalDateTimeDeserializer(DateTimeFormatter.ofPattern(value)));
                case "LocalDate" -> module.addSerializer(new LocalDateSerializer(DateTimeFormatter.ofPattern(value)))
                        .addDeserializer(LocalDate.class, new LocalDateDeserializer(DateTimeFormatter.ofPattern(value)));
                case "LocalTime" -> module.addSerializer(new LocalTimeSerializer(DateTimeFormatter.ofPattern(value)))
                        .addDeserializer(LocalTime.class, new LocalTimeDeserializer(DateTimeFormatter.ofPattern(value)));
                case "strings" -> {
                    module.addSerializer(Long.class, ToStringSerializer.instance);
                    if (value.equals("all longs")) {
                        module.addSerializer(Long.TYPE, ToStringSerializer.instance);
                    }
                }
                case "enums" -> mapper.enable(SerializationFeature.valueOf(value));
                case "times" -> {
                    if (value.equals("text")) {
                        mapper.disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
                    } else {
                        mapper.disable(SerializationFeature.WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS).disable(DeserializationFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS);
                    }
                }
                case "nulls" -> mapper.setSerializationInclusion(JsonInclude.Include.NON_NULL);
                default -> { }
            }
        }
        return mapper.registerModule(module);
    }
}
