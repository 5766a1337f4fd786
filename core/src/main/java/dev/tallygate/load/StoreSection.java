package dev.tallygate.load;

import dev.tallygate.policy.OnStoreFailure;
import dev.tallygate.policy.StoreSettings;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code store} and {@code on_store_failure}. No mistake quotes a store's URL, which may hold a password. */
final class StoreSection {
    private static final Pattern URL = Pattern.compile("(?s)([A-Za-z][A-Za-z0-9+.-]+)://(.*)");
    private static final Pattern HOST_AND_PORT = Pattern.compile("(?s)(.*@)?[\\w.-]{2,}:\\d+(/\\d*)?");
    private static final Pattern REDIS_SCHEME = Pattern.compile("(?:redis|valkey)(s?(?:-sentinel)?)");

    private StoreSection() {}

    static StoreSettings read(Value store, Path policyFile) {
        if (store.isMap()) {
            return redis(store.fields("url", "prefix", "timeout"));
        }
        String name = String.valueOf(policyFile.getFileName()).replaceFirst("(?<=.)\\.[^.]*$", "");
        return store.parse(text -> parse(text, policyFile))
                .orElseGet(() -> folder(
                        Path.of(StoreSettings.Folder.DEFAULT_PARENT, name).toString(), policyFile));
    }

    static Optional<OnStoreFailure> onFailure(Value value) {
        return value.oneOf("local", "refuse", "allow")
                .map(word -> OnStoreFailure.valueOf(word.toUpperCase(Locale.ROOT)));
    }

    private static StoreSettings parse(String text, Path policyFile) {
        if (text.equalsIgnoreCase("memory")) {
            return new StoreSettings.Memory();
        }
        // Taken for a folder, these would leave each gateway of a cluster counting alone.
        boolean meansRedis = text.contains("://")
                || REDIS_SCHEME
                        .matcher(text.toLowerCase(Locale.ROOT).split(":", -1)[0])
                        .matches()
                || HOST_AND_PORT.matcher(text).matches();
        return meansRedis
                ? new StoreSettings.Redis(
                        url(text), StoreSettings.Redis.DEFAULT_PREFIX, StoreSettings.Redis.DEFAULT_TIMEOUT)
                : folder(text, policyFile);
    }

    private static StoreSettings folder(String path, Path policyFile) {
        return new StoreSettings.Folder(Beside.policy(policyFile, path));
    }

    private static StoreSettings redis(Fields fields) {
        return new StoreSettings.Redis(
                fields.require("url").parse(StoreSection::url).orElse(""),
                fields.get("prefix").parse(StoreSection::prefix).orElse(StoreSettings.Redis.DEFAULT_PREFIX),
                fields.get("timeout").parse(Span::duration).orElse(StoreSettings.Redis.DEFAULT_TIMEOUT));
    }

    private static String url(String text) {
        Matcher url = URL.matcher(text);
        Matcher scheme = REDIS_SCHEME.matcher(url.matches() ? url.group(1).toLowerCase(Locale.ROOT) : "");
        if (!scheme.matches()) {
            throw new IllegalArgumentException(
                    "a store's URL starts with redis://, rediss:// (TLS), redis-sentinel:// or rediss-sentinel://");
        }
        String normal = "redis" + scheme.group(1) + "://" + url.group(2);
        try {
            new URI(normal);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(
                    "this is not a valid URL; percent-encode any special characters in its password");
        }
        return normal;
    }

    private static String prefix(String text) {
        if (!text.matches("[\\w:./-]{1,64}")) {
            throw new IllegalArgumentException("a prefix is up to 64 letters, digits and _ : . / -");
        }
        return text;
    }
}
