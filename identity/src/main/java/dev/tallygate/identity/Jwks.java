package dev.tallygate.identity;

import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import dev.tallygate.load.PolicyException.Mistake;
import dev.tallygate.text.Text;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the issuer's JSON Web Key Set from a file or a URL. */
final class Jwks {
    static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_FETCHED_BYTES = 1 << 20;

    private Jwks() {}

    /** The keys of a JWKS file; null for a URL, and for a file that adds to the mistakes. */
    static @Nullable List<SigningKey> readIfFile(@Nullable URI source, List<Mistake> mistakes) {
        if (source == null || !isFile(source)) {
            return null;
        }
        String cause;
        try {
            List<SigningKey> keys = read(source);
            if (!keys.isEmpty()) {
                return keys;
            }
            cause = "the JWKS has no public key for signatures: RSA of at least 2048 bits, EC or Ed25519,"
                    + " whose use, if it has one, is \"sig\"";
        } catch (IOException e) {
            cause = "cannot read the JWKS: " + e.getMessage();
        }
        mistakes.add(new Mistake(Path.of(source), 0, cause));
        return null;
    }

    /** Blocks. Keys that cannot verify a signature safely are left out. */
    static List<SigningKey> read(URI source) throws IOException {
        String json = isFile(source) ? TextFile.read(Path.of(source), new FileRoom()) : fetch(source);
        try {
            return JWKSet.parse(json).getKeys().stream()
                    .filter(SigningKey::isUsable)
                    .map(SigningKey::new)
                    .toList();
        } catch (ParseException | RuntimeException e) {
            throw new IOException(
                    "it is not a key set like {\"keys\":[...]}: " + Text.quote(String.valueOf(e.getMessage())), e);
        }
    }

    /** The source without the parts of a URL that may hold a secret. */
    static String nameOf(URI source) {
        if (isFile(source)) {
            return Path.of(source).toString();
        }
        String port = source.getPort() < 0 ? "" : ":" + source.getPort();
        return source.getScheme() + "://" + source.getHost() + port + source.getRawPath();
    }

    private static String fetch(URI source) throws IOException {
        int millis = (int) TIMEOUT.toMillis();
        try {
            return new DefaultResourceRetriever(millis, millis, MAX_FETCHED_BYTES)
                    .retrieveResource(source.toURL())
                    .getContent();
        } catch (IOException | RuntimeException e) {
            throw new IOException(e.toString().replace(source.toString(), nameOf(source)), e);
        }
    }

    private static boolean isFile(URI source) {
        return "file".equals(source.getScheme());
    }
}
