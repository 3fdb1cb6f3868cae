package app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo.As;
import com.fasterxml.jackson.databind.*;
import com.fasterxml.jackson.databind.ObjectMapper.DefaultTyping;
import com.fasterxml.jackson.databind.jsontype.impl.LaissezFaireSubTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.fasterxml.jackson.datatype.jsr310.ser.*;
import io.netty.buffer.Unpooled;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.text.SimpleDateFormat;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.TimeZone;
import org.redisson.client.codec.Codec;
import org.redisson.codec.*;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Answers lines of tab-separated fields. "SETUP CLASS" gives the payload of a new object, and
 * "SETUP CLASS PAYLOAD" that of the object which Java reads. A setup is a codec and its settings.
 */
public final class Peer {
    public static void main(String[] args) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request; (request = requests.readLine()) != null; ) {
            try {
                System.out.println(answer(request.split("\t")));
            } catch (Exception e) {
                System.out.println("error: " + e.toString().replaceAll("\\s+", " "));
            }
        }
    }

    private static String answer(String[] request) throws Exception {
        Class<?> type = Class.forName(request[1]);
        List<String> setup = List.of(request[0].split(" ")), settings = setup.subList(1, setup.size());
        Object value = type.getConstructor().newInstance();
        if (setup.get(0).equals("fastjson2")) {
            return com.alibaba.fastjson2.JSON.toJSONString(value, com.alibaba.fastjson2.JSONWriter.Feature.WriteClassName);
        }
        if (setup.get(0).equals("plain")) {
            ObjectMapper mapper = mapper2(settings);
            return mapper.writeValueAsString(request.length > 2 ? mapper.readValue(request[2], type) : value);
        }
        Codec codec = switch (setup.get(0)) {
            case "stock" -> new JsonJacksonCodec(mapper2(settings));
            case "typed" -> new TypedJsonJacksonCodec(type, mapper2(settings));
            case "stock3" -> new JsonJackson3Codec();
            default -> new TypedJsonJackson3Codec(type, mapper3(settings));
        };
        if (request.length > 2) {
            value = codec.getValueDecoder().decode(Unpooled.copiedBuffer(request[2], UTF_8), null);
        }
        return codec.getValueEncoder().encode(value).toString(UTF_8);
    }

    @SuppressWarnings("deprecation") // EVERYTHING
    private static ObjectMapper mapper2(List<String> settings) throws ReflectiveOperationException {
        ObjectMapper mapper = new ObjectMapper().registerModule(new JavaTimeModule());
        for (String setting : settings) {
            SimpleModule module = new SimpleModule(setting);
            switch (setting) {
                case "everything" -> mapper.activateDefaultTyping(LaissezFaireSubTypeValidator.instance, DefaultTyping.EVERYTHING, As.PROPERTY);
                case "everythingWrapped" -> mapper.activateDefaultTyping(LaissezFaireSubTypeValidator.instance, DefaultTyping.EVERYTHING);
                case "nonNull" -> mapper.setSerializationInclusion(JsonInclude.Include.NON_NULL);
                case "toString" -> mapper.enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING);
                case "ordinal" -> mapper.enable(SerializationFeature.WRITE_ENUMS_USING_INDEX);
                case "iso" -> mapper.disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
                case "millis" -> mapper.disable(SerializationFeature.WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS);
                case "zone" -> mapper.setTimeZone(TimeZone.getTimeZone("Asia/Kolkata"));
                case "dateFormat" -> {
                    SimpleDateFormat format = new SimpleDateFormat("yyyy-MM-dd HH:mm:ss");
                    format.setTimeZone(TimeZone.getTimeZone("GMT+3"));
                    mapper.setDateFormat(format);
                }
                case "timeFormats" -> module.addSerializer(new LocalDateTimeSerializer(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss")))
                        .addSerializer(new LocalDateSerializer(DateTimeFormatter.ofPattern("dd/MM/yyyy")));
                case "Long" -> module.addSerializer(Long.class, ToStringSerializer.instance);
                case "long" -> module.addSerializer(Long.TYPE, ToStringSerializer.instance);
                case "Big" -> module.addSerializer(BigDecimal.class, ToStringSerializer.instance).addSerializer(BigInteger.class, ToStringSerializer.instance);
                default -> mapper.setPropertyNamingStrategy((PropertyNamingStrategy) PropertyNamingStrategies.class.getField(setting).get(null));
            }
            mapper.registerModule(module);
        }
        return mapper;
    }

    private static JsonMapper mapper3(List<String> settings) {
        JsonMapper.Builder builder = JsonMapper.builder();
        for (String setting : settings) {
            switch (setting) {
                case "name" -> builder.disable(EnumFeature.WRITE_ENUMS_USING_TO_STRING);
                case "ordinal" -> builder.enable(EnumFeature.WRITE_ENUMS_USING_INDEX);
                case "timestamps" -> builder.enable(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS);
                case "zone" -> builder.defaultTimeZone(TimeZone.getTimeZone("Asia/Kolkata"));
                default -> builder.propertyNamingStrategy(tools.jackson.databind.PropertyNamingStrategies.SNAKE_CASE);
            }
        }
        return builder.build();
    }
}
