package dev.tallygate.acceptance.metering;

import static dev.tallygate.acceptance.support.Rpc.toolCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tallygate.acceptance.support.Answer;
import dev.tallygate.acceptance.support.Client;
import dev.tallygate.acceptance.support.MockUpstream;
import dev.tallygate.acceptance.support.TestStores;
import dev.tallygate.caller.Caller;
import dev.tallygate.inspect.CallerUsage;
import dev.tallygate.inspect.CallerUsage.Lacking;
import dev.tallygate.inspect.Inspector;
import dev.tallygate.policy.Policy;
import dev.tallygate.proxy.Transport;
import java.io.ByteArrayInputStream;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShadowAndInspectionTest extends AgainstMockUpstream {
    private static final String POLICY = IDENTITY + """
            budgets:
              write: { per: person, limit: 4/minute }
              trial: { per: org, limit: 2/minute, refund: failures, enforce: false }
              each:  { per: [person, operation], limit: [50/minute, 90/hour] }
              free:  { limit: unlimited }
            overrides:
              - { when: { org: org-b }, limits: { trial: 3/minute } }
            spends: { every_call: [each, free], writes: [write, trial] }
            operations:
              create: { route: POST /orders, tool: create }
              import: { route: POST /imports, spends: { trial: 3 } }
            """;
    private static final String TRIAL = IDENTITY + """
            enforce: false
            bounds: { body: 2KiB }
            budgets:
              request: { per: ip, limit: 100/minute }
              write: { per: org, limit: 1/minute, enforce: true }
            spends: { every_request: request, writes: write, other_tools: refuse }
            """;
    private static final Map<String, String> PERSON_1 = Map.of("person", "person-1", "org", "org-a");

    private TestStores.Place place;

    @AfterEach
    void stop() {
        gateway.close();
        place.close();
    }

    @ParameterizedTest
    @EnumSource
    void aShadowBudgetCountsButNeitherRefusesNorShows(TestStores store) {
        startOn(store, POLICY);

        for (int left = 3; left >= 0; left--) {
            Answer answer = left % 2 == 0 ? client.post("/orders") : client.callTool("create");
            assertThat(answer.isSuccess().remaining()).isEqualTo(left);
            assertThat(answer.header("RateLimit") + answer.header("RateLimit-Policy"))
                    .doesNotContain("trial");
        }

        assertThat(client.post("/orders").isRefusedBy("write").header("RateLimit"))
                .doesNotContain("trial");
        assertThat(usage(PERSON_1)).contains("write 4/4", "trial 2/2");
        client.post("/imports").isSuccess();
        gateway.client().withBearer("secret-no-org").post("/orders").isSuccess().hasRemaining("write", 3);
    }

    @ParameterizedTest
    @EnumSource
    void whatAShadowBudgetDidNotCountItDoesNotRefund(TestStores store) {
        startOn(store, POLICY);
        client.post("/orders");
        client.post("/orders");

        upstream.respondWith(MockUpstream.json(500, "{}"));
        client.post("/orders").hasStatus(500);

        assertThat(usage(PERSON_1)).contains("trial 2/2");
    }

    @ParameterizedTest
    @EnumSource
    void usageIsReadForEachOperationAndResetForAll(TestStores store) {
        startOn(store, POLICY);
        assertThat(usage(PERSON_1)).containsExactly("write 0/4", "trial 0/2", "each 0/50", "each 0/90", "free 0/-");
        for (int i = 0; i < 5; i++) {
            client.post("/orders");
        }
        client.get("/unnamed");
        assertThat(usage(PERSON_1))
                .containsExactly(
                        "write 4/4",
                        "trial 2/2",
                        "each create 4/50",
                        "each create 4/90",
                        "each (reads) 1/50",
                        "each (reads) 1/90",
                        "free 0/-");

        reset(PERSON_1, "write");
        reset(PERSON_1, "each");

        assertThat(usage(PERSON_1)).containsExactly("write 0/4", "trial 2/2", "each 0/50", "each 0/90", "free 0/-");
        client.post("/orders").isSuccess().hasRemaining("write", 3);
    }

    @Test
    void whatTheAttributesCannotNameIsSaid() {
        startOn(TestStores.MEMORY, POLICY);
        Map<String, String> person = Map.of("person", "person-1");

        assertThat(inspect(person).lacking()).containsExactly(new Lacking("trial", "org"));
        assertThatThrownBy(() -> reset(person, "trial")).hasMessage("trial needs the caller's org");
        assertThatThrownBy(() -> reset(person, "writes")).hasMessageContaining("no budget named");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "identity: { keys: '${KEYS}', anonymous: free }\n"})
    void aCallerWithNoCredentialIsFoundByAddress(String identity) {
        startOn(TestStores.MEMORY, identity + "budgets: { read: { per: ip, limit: 5/hour } }\nspends: { reads: read }");

        gateway.client().get("/orders").isSuccess();

        assertThat(usage(Map.of("ip", "127.0.0.1"))).containsExactly("read 1/5");
    }

    @Test
    void aTrialForwardsWhatWouldBeRefusedAsItCameAndAddsNoHeader() {
        startOn(TestStores.MEMORY, TRIAL);
        upstream.respondWith(MockUpstream.json(200, "{}", "Access-Control-Allow-Origin", "*"));
        String call = toolCall(1, "unknown");

        for (Client sender : List.of(
                client,
                gateway.client(),
                gateway.client().withBearer("wrong"),
                gateway.client().withBearer("secret-no-org"),
                client.withHeader("X-API-Key", "secret-2"),
                client.withHeader("Content-Encoding", "br"),
                client.withHeader("Origin", "https://elsewhere.example"))) {
            for (String path : List.of("/orders", "/mcp", "/a/../orders")) {
                for (String body : List.of(call, "{ not JSON", call + " ".repeat(4096))) {
                    Answer answer = sender.post(path, body).hasStatus(200);

                    assertThat(upstream.last().target() + upstream.last().body())
                            .isEqualTo(path + body);
                    assertThat(List.of("RateLimit", "RateLimit-Limit", "Retry-After", "Access-Control-Expose-Headers"))
                            .allMatch(name -> answer.headers(name).isEmpty());
                }
            }
        }
        assertThat(upstream.count()).isEqualTo(7 * 9);
        assertThat(usage(PERSON_1)).contains("write 1/1");
    }

    @Test
    void aTrialCannotForwardABodyThatItHasLetGoOf() {
        startOn(TestStores.MEMORY, TRIAL);
        byte[] large = new byte[4096];

        client.withHeader("Content-Type", "application/json")
                .send("POST", "/mcp", HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large)))
                .hasStatus(413);

        assertThat(upstream.count()).isZero();
    }

    private CallerUsage inspect(Map<String, String> attributes) {
        Policy policy = gateway.policy();
        return new Inspector(gateway.store())
                .usage(policy, Inspector.caller(policy, attributes))
                .join();
    }

    private List<String> usage(Map<String, String> attributes) {
        return inspect(attributes).budgets().stream()
                .map(each -> "%s%s %d/%s"
                        .formatted(
                                each.budget().name(),
                                each.operation() == null ? "" : " " + each.operation(),
                                each.used(),
                                each.rate() == null ? "-" : each.rate().count()))
                .toList();
    }

    private void reset(Map<String, String> attributes, String budget) {
        new Inspector(gateway.store())
                .reset(gateway.policy(), Caller.of(attributes), budget)
                .join();
    }

    private void startOn(TestStores kind, String yaml) {
        place = kind.create(clock, 1000);
        gateway = policy(yaml)
                .store(place.open())
                .adjust(builder -> builder.transport(Transport.NIO))
                .start();
        client = gateway.client().withBearer("secret-1");
    }
}
