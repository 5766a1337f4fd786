package dev.tallygate.http;

import dev.tallygate.refusal.ErrorCode;
import dev.tallygate.refusal.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Watches a body that is too large to hold for a {@code _method} field that has not been paid for. */
public final class MethodWatch {
    public static final Refusal UNPAID = new Refusal(
            ErrorCode.BAD_REQUEST,
            "This body is too large to have a _method field. Send the request with that method itself.");

    private static final Spelling IN_JSON = new Spelling("\"" + spelled("_method", "\\\\u00") + "\"", "\"_", "\"\\");
    // Not the end of a longer name, such as payment_method.
    private static final Spelling IN_FORM = new Spelling(
            "(?=(?:" + spelled("_", "%") + "|" + spelled(".", "%") + ")" + spelled("method", "%") + "[=\\]%\\x00])"
                    + "(?<=[&;\\s+\\[\\]]|%[0-9a-f]{2})",
            "_",
            ".",
            "%5f",
            "%5F",
            "%2e",
            "%2E");
    private static final int LONGEST_SPELLING = 44;

    /** A pattern, and every way that a match can begin: looking for those is far quicker than trying it everywhere. */
    private record Spelling(Pattern pattern, List<String> beginnings) {
        Spelling(String pattern, String... beginnings) {
            this(Pattern.compile(pattern, Pattern.CASE_INSENSITIVE), List.of(beginnings));
        }

        boolean isIn(String text) {
            Matcher matcher = pattern.matcher(text).useTransparentBounds(true);
            for (String beginning : beginnings) {
                for (int at = text.indexOf(beginning); at >= 0; at = text.indexOf(beginning, at + 1)) {
                    if (matcher.region(at, text.length()).lookingAt()) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    private final List<String> unpaid;
    private final @Nullable MethodParts parts;
    private final boolean inForm;
    private final boolean inJson;
    private String before = "&";

    MethodWatch(List<String> unpaid, @Nullable MethodParts parts, boolean inForm, boolean inJson) {
        this.unpaid = unpaid;
        this.parts = parts;
        this.inForm = inForm;
        this.inJson = inJson;
    }

    /** A pattern for the text, in which any character may be an escape in hexadecimal, of either case. */
    private static String spelled(String text, String escape) {
        return text.chars()
                .mapToObj(c -> "(?:\\x%x|%s(?:%x|%x))".formatted(c, escape, c, Character.toUpperCase(c)))
                .collect(Collectors.joining());
    }

    /** @param piece the next of the body, one character for each byte */
    public boolean allows(String piece, boolean isLast) {
        List<String> values = new ArrayList<>(0);
        if (parts != null
                && !(parts.read(piece, isLast, values)
                        && Methods.among(unpaid, values).isEmpty())) {
            return false;
        }
        if (!inForm && !inJson) {
            return true;
        }
        String text = before + piece;
        before = text.substring(Math.max(0, text.length() - LONGEST_SPELLING));
        return !(inForm && IN_FORM.isIn(text)) && !(inJson && IN_JSON.isIn(text));
    }
}
