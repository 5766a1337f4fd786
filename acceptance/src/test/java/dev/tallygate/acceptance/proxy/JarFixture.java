package dev.tallygate.acceptance.proxy;

import static dev.tallygate.acceptance.proxy.Wire.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.proxy.RawUpstream.Received;
import dev.tallygate.acceptance.redis.GatewayProcess;
import dev.tallygate.redis.servers.ChildProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** The packaged gateway in a process with a heap of 256 MiB and default bounds, between raw sockets. */
abstract class JarFixture {
    static final String ADMIN_TOKEN = "a-token-that-is-only-for-these-tests";
    private static final int HONEST_CALLER = 99;
    private static final String POLICY = """
            listen: 127.0.0.1:0
            admin: { listen: "127.0.0.1:0", token: %s }
            upstream: %s
            decision_log: off
            store: memory
            timeouts: { request: 5m, idle: 5m }
            budgets:
              calls: { per: [person], limit: 1000000/hour }
              ceiling: { per: [ip], limit: 1000000/hour }
            capacities: { one: { per: person, running: 1, queued: unlimited, wait: 5m } }
            spends: { every_request: [ceiling], reads: [calls], writes: [calls] }
            operations: { slow: { route: [GET /slow, POST /slow], holds: one } }
            """;

    @TempDir
    Path folder;

    RawUpstream upstream;
    ChildProcess process;
    InetSocketAddress address;
    InetSocketAddress adminAddress;
    private final List<Wire> clients = new ArrayList<>();

    final void start(String... settings) throws IOException {
        upstream = new RawUpstream();
        String policy = POLICY.formatted(ADMIN_TOKEN, upstream.url()) + Callers.identity(folder) + "\n"
                + String.join("\n", settings);
        // The loops divide the room for connections, so their number is the same on every machine.
        process = GatewayProcess.start(policy, List.of("-XX:ActiveProcessorCount=2"))
                .process();
        address = awaitAddress("Listening on ");
        adminAddress = awaitAddress("Admin API and dashboard on ");
    }

    @AfterEach
    final void stopHavingLoggedNoFailure() throws IOException {
        if (process == null) {
            return;
        }
        String output = process.output();
        process.close();
        for (Wire client : clients) {
            client.close();
        }
        upstream.close();
        assertThat(output).doesNotContain("Exception", "OutOf", "key-");
    }

    final Wire connect() throws IOException {
        return connect(address);
    }

    final Wire connect(InetSocketAddress listener) throws IOException {
        return closedAtTheEnd(Wire.to(listener));
    }

    final Wire closedAtTheEnd(Wire client) {
        clients.add(client);
        return client;
    }

    final void assertServesAnotherCaller(Wire client) throws Exception {
        client.send(request("GET /honest", Callers.key(HONEST_CALLER)));
        Received call = upstream.next();
        assertThat(call.head().target()).isEqualTo("/honest");
        call.ok("served");
        assertThat(client.answer().body()).isEqualTo("served");
    }

    private InetSocketAddress awaitAddress(String announcement) {
        assertThat(process.awaitOutput(announcement)).as(process::output).isTrue();
        String port = Pattern.compile(announcement + "https?://127\\.0\\.0\\.1:(\\d+)")
                .matcher(process.output())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
    }
}
