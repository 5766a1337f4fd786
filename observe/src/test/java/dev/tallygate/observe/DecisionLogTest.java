package dev.tallygate.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.policy.DecisionLogSettings;
import dev.tallygate.policy.DecisionLogSettings.Level;
import java.io.ByteArrayOutputStream;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DecisionLogTest {
    @Test
    void aReaderThatStallsHoldsUpNoRequestAndEveryLineIsWrittenOrCounted() {
        CompletableFuture<Boolean> reading = new CompletableFuture<>();
        ByteArrayOutputStream output = new ByteArrayOutputStream() {
            @Override
            public void flush() {
                reading.join();
            }
        };
        Request request = Request.of(Request.person(1));

        try (DecisionLog log =
                new DecisionLog(new DecisionLogSettings(Level.ALL, null, 1), output, InstantSource.system())) {
            for (int i = 0; i < 100_000; i++) {
                log.record(request, Verdict.ADMITTED, null);
            }
            reading.complete(true);
        }

        String text = output.toString(UTF_8);
        long written = text.lines().filter(line -> line.contains("admitted")).count();
        long leftOut = Pattern.compile("\"left_out\":(\\d+)")
                .matcher(text)
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
        assertThat(written).isBetween(25_000L, 32_000L).isEqualTo(100_000 - leftOut);
    }
}
