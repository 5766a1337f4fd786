package dev.tallygate.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.support.MockUpstream;
import dev.tallygate.acceptance.support.TestClock;
import dev.tallygate.acceptance.support.TestGateway;
import dev.tallygate.demo.token.TokenIssuer;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** From the gateway's 401 alone, a TypeScript client finds the authorization server, gets a token and connects. */
class AuthorizationTest {
    private static final String METADATA_PATH = "/.well-known/oauth-protected-resource/mcp";
    private static final String POLICY = """
            identity:
              jwt: { issuer: "https://issuer.test", audience: api, jwks: "${JWKS}" }
            budgets:
              protocol: { per: [person], limit: 100/minute }
            spends:
              mcp_message: [protocol]
            """;

    @AutoClose
    private static final TokenIssuer ISSUER = TokenIssuer.start(new TestClock());

    @AutoClose
    private final MockUpstream authorizationServer = MockUpstream.start();

    @AutoClose
    private final NodeServer server = NodeServer.counterProtectedBy(authorizationServer.uri());

    @AutoClose
    private final TestGateway gateway = TestGateway.policy(POLICY)
            .env("JWKS", ISSUER.jwksUri())
            .upstream(server.uri())
            .start();

    private final URI endpoint = gateway.uri().resolve("/mcp");

    @BeforeEach
    void publishTheAuthorizationServer() {
        Map<String, String> documents = Map.of(
                "/.well-known/oauth-authorization-server",
                """
                {"issuer":"%1$s","authorization_endpoint":"%1$s/authorize","token_endpoint":"%1$s/token",
                 "response_types_supported":["code"]}""".formatted(authorizationServer.uri()),
                "/token",
                """
                {"token_type":"Bearer","access_token":"%s"}""".formatted(ISSUER.token("person-1", "org-a")));
        authorizationServer.respondWith((request, exchange) -> {
            String document = documents.get(request.target());
            (document == null ? MockUpstream.json(404, "{}") : MockUpstream.json(200, document))
                    .respond(request, exchange);
        });
    }

    @Test
    void sdk1SignsIn() {
        assertSignsIn(TypeScriptSession.sdk1(), "2025-11-25");
    }

    @Test
    void client2SignsInAndKeepsTheNewestRevision() {
        assertSignsIn(TypeScriptSession.client2(), "2026-07-28");
    }

    private void assertSignsIn(TypeScriptSession session, String revision) {
        try (session) {
            // Asked apart from connecting, where a client that cannot read the header would guess this URL.
            assertThat(session.run("readChallenge", Map.of("url", endpoint))
                            .path("resourceMetadataUrl")
                            .asString(""))
                    .isEqualTo(gateway.uri() + METADATA_PATH);
            assertThat(gateway.client().get(METADATA_PATH).hasStatus(200).body())
                    .contains(authorizationServer.uri().toString());

            Map<String, Object> credentials = Map.of(
                    "clientId", "client-1", "clientSecret", "sample", "expectedIssuer", authorizationServer.uri());
            session.run("connect", Map.of("url", endpoint, "revision", revision, "credentials", credentials));

            assertThat(session.call("total").json().get("revision").asString()).isEqualTo(revision);
        }
    }
}
