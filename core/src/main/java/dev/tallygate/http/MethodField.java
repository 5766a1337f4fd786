package dev.tallygate.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** The {@code _method} field of a POST's body, by which Rails, Laravel and others run it as another method. */
public final class MethodField {
    /** The largest body that is searched for it. */
    public static final int MAX_BYTES = 1 << 20;

    private static final JsonFactory JSON = new JsonFactory();
    // A part's name and, if its headers end there and one word follows, that word.
    private static final Pattern PART = Pattern.compile(
            "(?i)\\bname(\\*\\d*+\\*?)?\\s*+=\\s*+(\"[^\"\\r\\n]*+|[^;\\s]*+)(?:\"?\\r\\n\\r\\n([a-z]{1,16})\\r\\n--)?");

    private final boolean inForm;
    private final boolean inParts;
    private final boolean inJson;
    private final boolean isWorthHolding;

    private MethodField(RequestHead request, String type) {
        // Frameworks look for these anywhere in the header, and read a body of no type as a form.
        inForm = type.isEmpty() || type.contains("x-www-form-urlencoded");
        inParts = type.contains("multipart/");
        inJson = type.contains("json");
        String length = request.header(Header.CONTENT_LENGTH);
        // An upload of unknown length is seldom small.
        boolean isSmall = length == null
                ? !inParts && !type.isEmpty()
                : length.matches("\\d{1,9}") && Integer.parseInt(length) <= MAX_BYTES;
        isWorthHolding = isSmall && Content.isUnencoded(request.header(Header.CONTENT_ENCODING));
    }

    /** Null if no framework would look for one in this request. */
    public static @Nullable MethodField of(RequestHead request) {
        if (!request.hasBody() || !request.method().equalsIgnoreCase("POST")) {
            return null;
        }
        String type = Objects.requireNonNullElse(request.header(Header.CONTENT_TYPE), "");
        MethodField field = new MethodField(request, type.toLowerCase(Locale.ROOT));
        return field.inForm || field.inParts || field.inJson ? field : null;
    }

    /** If not, the body streams unread, and could ask for any method. */
    public boolean isWorthHolding() {
        return isWorthHolding;
    }

    /** Those of the methods that the body could be taken to ask for. */
    public List<String> asksFor(List<String> methods, InputStream body) {
        List<String> values = new ArrayList<>();
        try {
            byte[] bytes = body.readNBytes(MAX_BYTES + 1);
            boolean isClear = bytes.length <= MAX_BYTES
                    && (!inParts || addParts(new String(bytes, ISO_8859_1), values))
                    && (!inJson || addMembers(bytes, values));
            if (!isClear) {
                return methods;
            }
            if (inForm) {
                values.addAll(Methods.inParameters(new String(bytes, ISO_8859_1)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Set<String> asked = values.stream().map(Methods::spelled).collect(Collectors.toSet());
        return methods.stream()
                .filter(method -> asked.contains(method) || (method.equals("GET") && asked.contains("HEAD")))
                .toList();
    }

    /** False if parsers could differ on a value. */
    private static boolean addParts(String body, List<String> values) {
        for (Matcher part = PART.matcher(body); part.find(); ) {
            boolean isEncoded = part.group(1) != null;
            if (isEncoded || Methods.isParameter(Query.decode(part.group(2)).replaceAll("[\"'\\\\]", ""))) {
                if (isEncoded || part.group(3) == null) {
                    return false;
                }
                values.add(part.group(3));
            }
        }
        return true;
    }

    /** False if the body is not JSON to us, though it may be to another parser. */
    private static boolean addMembers(byte[] body, List<String> values) {
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), body)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                for (String key = parser.nextName(); key != null; key = parser.nextName()) {
                    if (parser.nextToken() == JsonToken.VALUE_STRING && Methods.isParameter(key)) {
                        values.add(parser.getString());
                    }
                    parser.skipChildren();
                }
            }
            return true;
        } catch (JacksonException e) {
            return false;
        }
    }
}
