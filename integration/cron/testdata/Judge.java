import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.springframework.scheduling.support.CronExpression;

/**
 * Prints, for each expression on standard input, Spring's occurrences, a tab and Quartz's.
 * They are Unix seconds, or nothing where the expression is refused or never matches.
 * The arguments are the start and the number of occurrences.
 */
public class Judge {
    public static void main(String[] args) {
        Instant start = Instant.ofEpochSecond(Long.parseLong(args[0]));
        int count = Integer.parseInt(args[1]);
        new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line ->
                System.out.println(occurrences(() -> spring(line), start, count) + "\t" + occurrences(() -> quartz(line), start, count)));
    }

    static UnaryOperator<Instant> spring(String text) {
        CronExpression expression = CronExpression.parse(text);
        return after -> {
            ZonedDateTime next = expression.next(after.atZone(ZoneOffset.UTC));
            return next == null ? null : next.toInstant();
        };
    }

    static UnaryOperator<Instant> quartz(String text) throws Exception {
        org.quartz.CronExpression expression = new org.quartz.CronExpression(text);
        expression.setTimeZone(TimeZone.getTimeZone("UTC"));
        return after -> {
            Date next = expression.getNextValidTimeAfter(Date.from(after));
            return next == null ? null : next.toInstant();
        };
    }

    static String occurrences(Callable<UnaryOperator<Instant>> parse, Instant at, int count) {
        UnaryOperator<Instant> next;
        try {
            next = parse.call();
        } catch (Exception refused) {
            return "";
        }
        StringBuilder all = new StringBuilder();
        for (int i = 0; i < count && (at = next.apply(at)) != null; i++) {
            all.append(at.getEpochSecond()).append(' ');
        }
        return all.toString();
    }
}
