package dev.tallygate.http;

import dev.tallygate.refusal.ErrorCode;
import dev.tallygate.refusal.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Watches a body that is too large to hold for a {@code _method} field that has not been paid for. */
public final class MethodWatch {
    public static final Refusal UNPAID = new Refusal(
            ErrorCode.BAD_REQUEST,
            "This body is too large to have a _method field. Send the request with that method itself.");

    private static final Pattern IN_JSON = Pattern.compile("(?i)\"" + spelled("_method", "\\\\u00") + "\"");
    // Not the end of a longer name, such as payment_method.
    private static final Pattern IN_FORM = Pattern.compile("(?i)(?:[&;\\s+\\[\\]]|%[0-9a-f]{2})(?:" + spelled("_", "%")
            + "|" + spelled(".", "%") + ")" + spelled("method", "%") + "[=\\]%\\x00]");
    private static final int LONGEST_SPELLING = 44;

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

    /** A pattern for the text, in which any character may be an escape in hexadecimal. */
    private static String spelled(String text, String escape) {
        return text.chars()
                .mapToObj(c -> "(?:\\x%x|%s%x)".formatted(c, escape, c))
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
        return !(inForm && IN_FORM.matcher(text).find())
                && !(inJson && IN_JSON.matcher(text).find());
    }
}
