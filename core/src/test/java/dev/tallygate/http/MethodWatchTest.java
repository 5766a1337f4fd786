package dev.tallygate.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** However a streaming body is cut into pieces, the watch comes to the same verdict. */
class MethodWatchTest {
    private static final String FILE = part(
                    "Content-Disposition: form-data; name=f", "<input name=\"_method\" value=\"DELETE\">")
            .replace("--b--\r\n", "");

    private record Case(String type, String body, boolean allowed) {}

    @Provide
    Arbitrary<Case> cases() {
        String parts = "multipart/form-data; boundary=\"b\"";
        String form = "application/x-www-form-urlencoded";
        return Arbitraries.of(
                new Case(parts, FILE + FILE + "--b--\r\n", true),
                new Case(parts, FILE + part("Content-Disposition: form-data; name=_method", "PUT"), true),
                new Case(parts, FILE + part("Content-Disposition: form-data; name=_method", "delete"), false),
                new Case(parts, FILE + part("Content-ID: _method", "DELETE"), false),
                new Case(parts, part("Content-Disposition: form-data; name=_method\n\nDELETE\n", "PUT"), false),
                new Case(parts, part("X: " + "x".repeat(9000), "a"), false),
                new Case(form, "a=b&payment_method=DELETE&method=DELETE", true),
                new Case(form, "_method=DELETE", false),
                new Case(form, "a=" + "b".repeat(50) + "&%20%5F%6Dethod=DELETE", false),
                new Case("application/json", "{\"payment_method\": \"a \\\"_method\\\" field\"}", true),
                new Case(
                        "application/json",
                        "{\"a\": 1, \"\\u005F\\u006d\\u0065\\u0074\\u0068\\u006f\\u0064\": \"DELETE\"}",
                        false));
    }

    @Property(seed = "1", tries = 400)
    void findsTheFieldAcrossPieces(@ForAll("cases") Case sent, @ForAll @IntRange(min = 1, max = 120) int size) {
        MethodWatch watch = MethodField.of(new Post(sent.type())).watch(List.of("DELETE"));
        String body = sent.body();

        boolean allowed = true;
        for (int start = 0; allowed && start < body.length(); start += size) {
            int end = Math.min(body.length(), start + size);
            allowed = watch.allows(body.substring(start, end), end == body.length());
        }

        assertThat(allowed).isEqualTo(sent.allowed());
    }

    @Property(seed = "1", tries = 2000)
    void findsEverySpellingThatAHeldBodyPaysFor(@ForAll Random random, @ForAll boolean inJson) {
        String escape = inJson ? "\\u00" : "%";
        String name = (inJson || random.nextBoolean() ? "_method" : ".method")
                .chars()
                .map(c -> random.nextBoolean() ? Character.toUpperCase(c) : c)
                .mapToObj(c -> random.nextBoolean()
                        ? Character.toString(c)
                        : escape + (random.nextBoolean() ? "%x" : "%X").formatted(c))
                .collect(joining());
        String body = (inJson ? "{\"_id\": 1, \"%s\": \"DELETE\"}" : "a_b=1.5&%s=DELETE").formatted(name);
        MethodField field = MethodField.of(new Post(inJson ? "application/json" : "application/x-www-form-urlencoded"));
        List<String> dearer = List.of("DELETE");

        assertThat(field.asksFor(dearer, new ByteArrayInputStream(body.getBytes(UTF_8))))
                .isEqualTo(dearer);
        assertThat(field.watch(dearer).allows(body, true)).as(body).isFalse();
    }

    private static String part(String head, String value) {
        return "--b\r\n" + head + "\r\n\r\n" + value + "\r\n--b--\r\n";
    }

    private record Post(String type) implements RequestHead {
        @Override
        public String method() {
            return "POST";
        }

        @Override
        public String path() {
            return "/";
        }

        @Override
        public String query() {
            return "";
        }

        @Override
        public String header(Header name) {
            return name == Header.CONTENT_TYPE ? type : null;
        }

        @Override
        public boolean hasBody() {
            return true;
        }

        @Override
        public String publicOrigin() {
            return "https://api.test";
        }
    }
}
