package dev.tallygate.acceptance.folder;

import dev.tallygate.acceptance.support.MockUpstream;
import dev.tallygate.redis.servers.Await;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KilledWithJobsTest {
    private static final String CALLER = "203.0.113.1";

    private final MockUpstream upstream = MockUpstream.start();
    private GatewayProcess gateway;

    @AfterEach
    void endAll() throws InterruptedException {
        gateway.kill();
        upstream.close();
    }

    @Test
    void aJobKeepsItsSlotAndItsIdWhenTheGatewayIsKilled(@TempDir Path parent) throws Exception {
        Path policy = Files.writeString(parent.resolve("api.yaml"), """
                listen: 127.0.0.1:0
                upstream: %s
                decision_log: off
                trusted_proxies: [127.0.0.1]
                capacities:
                  runs: { per: ip, running: 3, job: { id: /id, state: /status, final: done } }
                operations:
                  submit: { route: /things, holds: runs }
                """.formatted(upstream.uri()));
        gateway = new GatewayProcess(policy, List.of());
        gateway.listening();
        submit(CALLER, "run-1");
        submit(CALLER, "run-2");
        // Once a later write has begun, the one before it is committed.
        for (String later : List.of("203.0.113.2", "203.0.113.3")) {
            submit(later, "run-of-" + later);
            Await.inFile(parent.resolve("tallygate-state/api/usage.db"), "run-of-" + later);
        }
        gateway.kill();

        gateway = new GatewayProcess(policy, List.of());
        gateway.listening();
        // A replay takes no second slot, so there is room for exactly one more job.
        submit(CALLER, "run-1");
        submit(CALLER, "run-3");
        gateway.callFrom(CALLER).hasError(429, "CONCURRENCY_LIMITED");
    }

    private void submit(String address, String id) {
        upstream.respondWith(MockUpstream.json(201, "{\"id\":\"%s\",\"status\":\"running\"}".formatted(id)));
        gateway.callFrom(address).isSuccess();
    }
}
