package dev.tallygate.acceptance.pace;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.support.Answer;
import dev.tallygate.acceptance.support.Client;
import dev.tallygate.acceptance.support.Rpc;
import dev.tallygate.acceptance.support.TestGateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PacedGatewayTest extends PacerFixture {
    private static final String POLICY = """
            identity:
              keys: ${KEYS}
            budgets:
              write: { per: [person], limit: 3/minute }
              read: { per: [person], limit: 1000/minute }
            spends:
              mcp_request: [read]
              reads: [read]
              writes: [write]
            operations:
              submit: { route: POST /runs, tool: submit }
              resubmit: { route: POST /reruns, tool: resubmit }
              poll: { route: "GET /runs/{id}", tool: poll }
            """;

    @TempDir
    Path folder;

    @AutoClose
    TestGateway gateway;

    private void start(String policy) throws IOException {
        Path keys = Files.writeString(folder.resolve("keys.csv"), "key,person\nsecret-1,person-1\nsecret-2,person-2\n");
        gateway = TestGateway.policy(policy)
                .upstream(server)
                .clock(clock)
                .env("KEYS", keys)
                .start();
        pace(gateway.uri());
        client = client.withBearer("secret-1");
    }

    private void spendTheBudget(Client spender) {
        for (int i = 0; i < 3; i++) {
            spender.callTool("submit").isSuccess();
        }
    }

    private List<Integer> submitted() {
        return server.received().stream()
                .filter(request -> request.body().contains("submit"))
                .map(request -> Rpc.parse(request.body()).get("id").intValue())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "mcp: { refuse_tools_with: http }\n"})
    void finishesThreeBudgetsOfWorkInOrderWithinATenthOfTheShortestTimeWhilePollsFlow(String form) throws IOException {
        start(POLICY + form);
        List<CompletableFuture<Answer>> answers = new ArrayList<>();
        for (int id = 1; id <= 3; id++) {
            result(call(id, "submit")).isSuccess();
        }
        for (int id = 4; id <= 6; id++) {
            answers.add(waitingCall(id, "submit"));
        }
        client.callTool("poll").isSuccess();
        assertThat(waitingAfter(ofMillis(59_900))).isEqualTo(3);
        clock.advance(ofMillis(1400));
        answers.forEach(answer -> result(answer).isSuccess());
        for (int id = 7; id <= 9; id++) {
            answers.add(waitingCall(id, "submit"));
        }
        client.callTool("poll").isSuccess();
        clock.advance(ofMillis(61_300));
        answers.forEach(answer -> result(answer).isSuccess());

        assertThat(submitted()).containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "mcp: { refuse_tools_with: http }\n"})
    void waitsOutARefusalThatAnotherClientCaused(String form) throws IOException {
        start(POLICY + form);
        spendTheBudget(gateway.client().withBearer("secret-1"));

        CompletableFuture<Answer> answer = waitingCall(4, "submit");
        clock.advanceSeconds(62);

        result(answer).isSuccess();
        assertThat(submitted()).containsExactly(1, 1, 1, 4);
    }

    @Test
    void pausesOneCredentialAndNotAnother() throws IOException {
        start(POLICY);
        spendTheBudget(client);
        CompletableFuture<Answer> waiting = waitingCall(4, "submit");

        client.withBearer("secret-2").callTool("submit").isSuccess();

        assertThat(waiting).isNotDone();
    }

    @Test
    void neverHoldsAClientsResponseForABudgetThatIsSpent() throws IOException {
        start(POLICY.replace("1000/minute", "1/hour"));
        client.mcp(Rpc.request(1, "tools/list")).isSuccess();

        client.mcp(Rpc.result(1, "{}")).hasStatus(202);
        client.mcp(Rpc.result(2, "{}")).hasStatus(202);
        assertThat(client.mcp(Rpc.request(2, "tools/list"))
                        .hasStatus(200)
                        .json()
                        .at("/error/code")
                        .intValue())
                .isEqualTo(429);
    }

    @Test
    void submitsFlowWhilePollsWait() throws IOException {
        start(POLICY.replace("1000/minute", "5/minute"));
        client.callTool("submit").isSuccess();
        for (int i = 0; i < 4; i++) {
            client.callTool("poll").isSuccess();
        }
        CompletableFuture<Answer> poll = waitingCall(6, "poll");

        client.callTool("submit").isSuccess();
        client.callTool("submit").isSuccess();

        assertThat(poll).isNotDone();
    }

    @Test
    void pacesRestByItsRoutes() throws IOException {
        start(POLICY);
        for (int i = 0; i < 3; i++) {
            client.post("/runs").isSuccess();
        }
        CompletableFuture<Answer> answer = client.postAsync("/reruns", "{\"n\":4}");
        awaitWaiting(1);
        client.get("/runs/1").isSuccess();
        clock.advanceSeconds(62);

        result(answer).isSuccess();
        assertThat(server.last().body()).isEqualTo("{\"n\":4}");
        assertThat(posts()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "mcp: { refuse_tools_with: http }\n"})
    void everyRefusalHasTheHintOfItsOwnTool(String form) throws IOException {
        start(POLICY.replace("3/minute", "3/hour").replace("tool: submit", "tool: submit, hint: Send fewer.") + form);
        spendTheBudget(client);

        for (int i = 0; i < 2; i++) {
            assertThat(hintOfRefusal("submit")).isEqualTo("Send fewer.");
            assertThat(hintOfRefusal("resubmit")).isEmpty();
        }
        assertThat(client.callTool("submit").body()).contains("did not run");
    }

    private String hintOfRefusal(String tool) {
        return client.callTool(tool)
                .isToolRefusalBy("write")
                .error()
                .at("/details/hint")
                .asString("");
    }

    @Test
    void sendsARefusedBatchAgain() throws IOException {
        start(POLICY);
        spendTheBudget(client);
        CompletableFuture<Answer> answer =
                client.postAsync("/mcp", Rpc.batch(Rpc.toolCall(5, "submit"), Rpc.request(6, "tools/list")));
        awaitWaiting(1);
        clock.advanceSeconds(62);

        assertThat(result(answer).isSuccess().json()).hasSize(2);
        assertThat(posts()).isEqualTo(4);
    }

    @Test
    void answersAtOnceWithAToolResultWhenTheStatedWaitIsTooLong() throws IOException {
        start(POLICY.replace("3/minute", "3/hour") + "mcp: { refuse_tools_with: http }\n");
        spendTheBudget(client);
        clock.advance(ofSeconds(5));

        assertThat(client.callTool("submit").isToolRefusalBy("write").secondsToWait())
                .isEqualTo(3595);
        assertThat(client.callTool("resubmit").isToolRefusalBy("write").secondsToWait())
                .isEqualTo(3595);
        client.callTool("poll").isSuccess();
    }
}
