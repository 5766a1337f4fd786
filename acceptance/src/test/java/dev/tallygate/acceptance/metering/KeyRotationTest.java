package dev.tallygate.acceptance.metering;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.support.Answer;
import dev.tallygate.acceptance.support.Client;
import dev.tallygate.acceptance.support.MockUpstream;
import dev.tallygate.acceptance.support.TestClock;
import dev.tallygate.demo.token.TokenIssuer;
import java.time.Duration;
import java.util.Base64;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The issuer changes its signing keys while the gateway runs. */
class KeyRotationTest extends AgainstMockUpstream {
    private static final Duration PAST_THE_COOLDOWN = Duration.ofMinutes(1);

    @AutoClose
    private static final TokenIssuer OLD = TokenIssuer.start(new TestClock());

    @AutoClose
    private static final TokenIssuer NEW = TokenIssuer.start(new TestClock());

    @AutoClose
    private final MockUpstream jwks = MockUpstream.start();

    @BeforeEach
    void spendOneCallUnderTheOldKey() {
        publish(OLD);
        start(policy(oneBudget("limit: 5/hour") + """
                identity:
                  jwt: { issuer: https://issuer.test, audience: api, jwks: "%s/jwks" }
                """.formatted(jwks.uri())));
        callSignedBy(OLD).hasRemaining("calls", 4);
        clock.advance(PAST_THE_COOLDOWN);
    }

    @Test
    void aNewKeyWorksWithoutARestartAndKeepsTheBudget() {
        publish(OLD, NEW);

        callSignedBy(NEW).isSuccess().hasRemaining("calls", 3);
        callSignedBy(OLD).isSuccess().hasRemaining("calls", 2);
    }

    @Test
    void unknownKeysCauseOneFetchInACooldown() {
        String signed = NEW.token("person-1", "org-a");
        int fetches = jwks.count();

        for (int i = 0; i < 100; i++) {
            byte[] header =
                    "{\"alg\":\"RS256\",\"kid\":\"unknown-%d\"}".formatted(i).getBytes(UTF_8);
            String token = Base64.getUrlEncoder().withoutPadding().encodeToString(header)
                    + signed.substring(signed.indexOf('.'));
            caller(token).get("/things").hasError(401, "UNAUTHENTICATED");
        }

        assertThat(jwks.count()).isEqualTo(fetches + 1);
    }

    @Test
    void knownKeysWorkWhileTheIssuerIsDown() {
        jwks.respondWith(MockUpstream.json(503, "{}"));
        clock.advance(Duration.ofHours(12));

        assertThat(callSignedBy(NEW).status()).isIn(401, 503);
        callSignedBy(OLD).isSuccess();
    }

    private Answer callSignedBy(TokenIssuer issuer) {
        return caller(issuer.token("person-1", "org-a")).get("/things");
    }

    private void publish(TokenIssuer... issuers) {
        jwks.respondWith(MockUpstream.json(
                200,
                Stream.of(issuers)
                        .map(issuer -> Client.of(issuer.jwksUri())
                                .get("")
                                .json()
                                .at("/keys/0")
                                .toString())
                        .collect(Collectors.joining(",", "{\"keys\":[", "]}"))));
    }
}
