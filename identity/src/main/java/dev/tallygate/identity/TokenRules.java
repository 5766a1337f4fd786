package dev.tallygate.identity;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jwt.JWTClaimsSet;
import dev.tallygate.policy.IdentitySettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a token of one issuer must say, its signature apart, and which caller it then stands for. */
final class TokenRules {
    static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

    private static final Set<String> TYPES = Set.of("jwt", "at+jwt", "application/jwt", "application/at+jwt");

    private final IdentitySettings.Jwt settings;
    private final ClaimMapping mapping;

    TokenRules(IdentitySettings.Jwt settings) {
        this.settings = settings;
        mapping = new ClaimMapping(
                "identity.jwt.claims of " + settings.issuer(), settings.claims(), settings.namespace());
    }

    /** Why the token is no good whoever signed it, or null. */
    @Nullable
    Identity objectionTo(JWSHeader header, JWTClaimsSet claims, Instant now) {
        if (!JWSAlgorithm.Family.SIGNATURE.contains(header.getAlgorithm())) {
            return Reasons.WRONG_ALGORITHM;
        }
        if (!isPlainAccessToken(header)) {
            return Reasons.WRONG_TYPE;
        }
        if (settings.audiences().stream().noneMatch(claims.getAudience()::contains)) {
            return Reasons.WRONG_AUDIENCE;
        }
        if (claims.getExpirationTime() == null) {
            return Reasons.NO_EXPIRY;
        }
        if (!now.isBefore(goodUntil(claims))) {
            return Reasons.EXPIRED;
        }
        if (claims.getNotBeforeTime() != null
                && now.plus(CLOCK_SKEW).isBefore(claims.getNotBeforeTime().toInstant())) {
            return Reasons.NOT_YET_VALID;
        }
        return null;
    }

    static Instant goodUntil(JWTClaimsSet claims) {
        return claims.getExpirationTime().toInstant().plus(CLOCK_SKEW);
    }

    Identity identityOf(Map<String, Object> verifiedClaims) {
        return mapping.known(mapping.callerOf(verifiedClaims));
    }

    private static boolean isPlainAccessToken(JWSHeader header) {
        return (header.getType() == null
                        || TYPES.contains(header.getType().getType().toLowerCase(Locale.ROOT)))
                && (header.getCriticalParams() == null
                        || header.getCriticalParams().isEmpty());
    }
}
