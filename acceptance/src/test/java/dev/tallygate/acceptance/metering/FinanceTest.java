package dev.tallygate.acceptance.metering;

import static dev.tallygate.acceptance.metering.Calls.repeat;
import static dev.tallygate.acceptance.support.Rpc.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.support.Answer;
import dev.tallygate.acceptance.support.Client;
import dev.tallygate.acceptance.support.Rpc;
import dev.tallygate.acceptance.support.TestClock;
import dev.tallygate.acceptance.support.TestGateway;
import dev.tallygate.demo.finance.FinanceApi;
import dev.tallygate.demo.token.TokenIssuer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The finance example's policy in front of the finance sample API. */
class FinanceTest extends Scenarios {
    private static final String REVISION = "2025-11-25";
    private static final String LIST = "finance_payables_list";
    private static final String CREATE = "finance_payables_create";
    private static final String PAYABLE = "{\"vendor\":\"vendor-1\",\"amount_cents\":100}";

    @AutoClose
    private static FinanceApi api;

    @AutoClose
    private static TokenIssuer issuer;

    @AutoClose
    private TestGateway gateway;

    private Client person;

    @BeforeAll
    static void startApiAndIssuer() {
        api = FinanceApi.start();
        issuer = TokenIssuer.start(new TestClock());
    }

    @BeforeEach
    void startGateway() {
        gateway = launch(example());
        person = withNewToken("person-1", "org-a");
    }

    @Test
    void readsAtEitherDoorDrainOneBudgetAndLeaveWritesAlone() {
        Client session = person.withSession(REVISION);
        repeat(30, i -> person.get("/v1/payables"));
        repeat(30, i -> session.callTool(i % 2 == 0 ? LIST : "finance_payables_aggregates"));
        long seen = api.requestsSeen();

        person.get("/v1/payables").isRefusedBy("read");
        session.callTool(LIST).isToolRefusalBy("read");
        assertThat(api.requestsSeen()).isEqualTo(seen);

        person.post("/v1/payables", PAYABLE).isSuccess().hasRemaining("write", 299);
        session.callTool(CREATE, PAYABLE).isSuccess().hasRemaining("write", 298);
        session.callTool("finance_payables_delete", "{\"id\":\"pay-2\"}")
                .isSuccess()
                .hasRemaining("write", 297);
    }

    @Test
    void aNewTokenSessionOrClientResetsNothing() {
        spendReads();
        Client renewed = withNewToken("person-1", "org-a").withHeader("User-Agent", "another-client");

        renewed.get("/v1/payables").isRefusedBy("read");
        renewed.withSession("2025-06-18").callTool(LIST).isToolRefusalBy("read");
        person.withSession(REVISION).callTool(LIST).isToolRefusalBy("read");
    }

    @Test
    void aBackendsApiKeyIsTheSamePerson(@TempDir Path folder) throws IOException {
        Path keys = Files.writeString(folder.resolve("keys.csv"), """
                key,person,org
                secret-1,person-1,org-a
                secret-2,person-2,org-a
                """);
        spendReads();

        try (TestGateway withKeys = launch(example()
                .replacing("identity:", "identity:\n  keys: ${KEYS}")
                .env("KEYS", keys)
                .sharingStoreWith(gateway))) {
            Client backend = withKeys.client().withMcpPath(FinanceApi.MCP_PATH).withHeader("X-API-Key", "secret-1");
            backend.get("/v1/payables").isRefusedBy("read");
            backend.withSession(REVISION).callTool(LIST).isToolRefusalBy("read");
            backend.withHeader("X-API-Key", "secret-2").get("/v1/payables").isSuccess();
        }
    }

    @ParameterizedTest
    @CsvSource({"person-1, org-b", "person-2, org-a"})
    void anotherOrganizationOrAColleagueHasBudgetsOfTheirOwn(String name, String org) {
        spendReads();
        Client other = withNewToken(name, org);

        other.get("/v1/payables").isSuccess().hasRemaining("read", 59);
        other.withSession(REVISION).callTool(LIST).isSuccess().hasRemaining("read", 58);
    }

    @Test
    void aTokenWithNoOrganizationIsRefusedAtBothDoors() {
        Client withoutOrg = withNewToken("person-1", null);
        long seen = api.requestsSeen();

        withoutOrg.get("/v1/payables").hasError(403, "MISSING_ATTRIBUTE");
        withoutOrg.mcp(Rpc.initialize(1, REVISION)).hasError(403, "MISSING_ATTRIBUTE");
        assertThat(api.requestsSeen()).isEqualTo(seen);
    }

    @Test
    void theMessageAfterAThousandOfAnyKindIsNotProcessedAndRestStillWorks() {
        Client session = person.withSession(REVISION);
        List<Supplier<Answer>> messages = List.of(
                () -> person.mcp(Rpc.initialize(1, REVISION)),
                () -> session.mcp(request(1, "tools/list")),
                () -> session.mcp(request(1, "ping")),
                () -> session.callTool(CREATE, PAYABLE));
        repeat(998, i -> messages.get(i % messages.size()).get());
        long seen = api.requestsSeen();

        for (Supplier<Answer> message : messages) {
            Answer refused = message.get().isRefusedBy("protocol");
            assertThat(refused.retryAfter()).isEqualTo(3600);
            assertThat(refused.error().get("message").asString())
                    .isEqualTo("MCP request rate limit exceeded for this person in this organization.");
        }
        assertThat(api.requestsSeen()).isEqualTo(seen);
        person.get("/v1/payables").isSuccess();
    }

    @ParameterizedTest
    @CsvSource({
        "payables, pay-1, send_to_bank",
        "payables, pay-1, cancel_dispatch",
        "receivables, rec-1, charge",
        "receivables, rec-1, charge_cancel"
    })
    void aMoneyActionSpendsWriteAndMoneyOrNeither(String collection, String id, String action) {
        Client session = person.withSession(REVISION);
        Supplier<Answer> rest = () -> person.post("/v1/%s/%s/%s".formatted(collection, id, action));
        Supplier<Answer> tool =
                () -> session.callTool("finance_" + collection + "_" + action, "{\"id\":\"" + id + "\"}");

        for (int calls = 1; calls <= 20; calls++) {
            (calls % 2 == 0 ? rest : tool)
                    .get()
                    .isSuccess()
                    .hasRemaining("write", 300 - calls)
                    .hasRemaining("money", 20 - calls);
        }

        rest.get().isRefusedBy("money");
        tool.get().isToolRefusalBy("money");
        person.post("/v1/payables", PAYABLE).isSuccess().hasRemaining("write", 279);
    }

    @Test
    void aRefusedToolCallSpendsProtocolAndGivesAWaitThatWorks() {
        Client session = person.withSession(REVISION);
        spendReads();
        gateway.clock().advance(Duration.ofMillis(600_500));

        long wait = session.callTool(LIST).isToolRefusalBy("read").secondsToWait();
        session.mcp(request(1, "ping")).hasRemaining("protocol", 996);

        gateway.clock().advanceSeconds(wait - 1);
        session.callTool(LIST).isToolRefusalBy("read");
        gateway.clock().advanceSeconds(1);
        assertThat(session.callTool(LIST).isSuccess().toolJson().get("data")).isNotEmpty();
    }

    @Test
    void theAddressCeilingHoldsAcrossPeopleAndSeparatelyForBadTokens() throws IOException {
        assertThat(flood(i -> "bad-" + i)).isEqualTo(Map.of(401, 100_000));
        gateway.client().withBearer("bad").get("/v1/payables").isRefusedBy("address");

        List<String> tokens = List.of(issuer.token("person-2", "org-a"), issuer.token("person-3", "org-b"));
        assertThat(flood(i -> tokens.get(i % 2))).isEqualTo(Map.of(200, 120, 429, 99_880));
        person.get("/v1/payables").isRefusedBy("address");
        person.mcp(Rpc.initialize(1, REVISION)).isRefusedBy("address");
    }

    @Test
    void a401PointsMcpClientsToTheResourceMetadata() {
        Answer answer = gateway.client().post("/", Rpc.initialize(1, REVISION)).hasError(401, "UNAUTHENTICATED");

        assertThat(answer.header("WWW-Authenticate"))
                .startsWith("Bearer ")
                .contains("resource_metadata=\"" + gateway.uri() + "/.well-known/oauth-protected-resource");
    }

    @Test
    void aTokenStopsWorkingWhenItExpires() {
        person.get("/v1/payables").isSuccess();
        gateway.clock().advance(Duration.ofDays(2));

        Answer answer = person.get("/v1/payables").hasError(401, "UNAUTHENTICATED");
        assertThat(answer.header("WWW-Authenticate")).contains("error=\"invalid_token\"");
    }

    private static TestGateway.Builder example() {
        return TestGateway.example("finance.yaml").upstream(api.uri()).env("JWKS", issuer.jwksUri());
    }

    private Client withNewToken(String name, String org) {
        return gateway.client().withMcpPath(FinanceApi.MCP_PATH).withBearer(issuer.token(name, org));
    }

    private void spendReads() {
        repeat(60, i -> person.get("/v1/payables"));
    }

    private Map<Integer, Integer> flood(IntFunction<String> token) throws IOException {
        return Flood.send(gateway, "/v1/payables", 100_000, i -> "Authorization: Bearer " + token.apply(i));
    }
}
