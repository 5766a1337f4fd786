package dev.tallygate.acceptance.soak;

import dev.tallygate.acceptance.support.Rpc;
import java.util.List;
import java.util.Random;

/** All that the seed chooses about a call. */
record Plan(int gateway, Caller caller, Kind kind, boolean mcp, boolean hangsUp) {
    private static final List<Kind> MIX = List.of(
            Kind.WRITE,
            Kind.WRITE,
            Kind.WRITE,
            Kind.CHARGE,
            Kind.CHARGE,
            Kind.SEARCH,
            Kind.SEARCH,
            Kind.STREAM,
            Kind.STREAM,
            Kind.LISTEN,
            Kind.SUBMIT,
            Kind.SUBMIT,
            Kind.POLL,
            Kind.POLL);

    static Plan random(Random random, List<Caller> callers, boolean submitsHangUp) {
        Kind kind = MIX.get(random.nextInt(MIX.size()));
        return new Plan(
                random.nextInt(Rules.GATEWAYS),
                callers.get(random.nextInt(callers.size())),
                kind,
                random.nextBoolean(),
                kind == Kind.SUBMIT ? submitsHangUp && random.nextInt(3) == 0 : random.nextInt(8) == 0);
    }

    /** A plain REST call to the gateway that is never killed. */
    static Plan plain(Caller caller, Kind kind) {
        return new Plan(0, caller, kind, false, false);
    }

    String method() {
        return isToolCall() ? "POST" : kind.method;
    }

    String path() {
        return mcp ? "/mcp" : "/" + kind.operation();
    }

    // Every caller uses the same JSON-RPC id, so it cannot be what keeps their answers apart.
    String body() {
        return isToolCall() ? Rpc.toolCall(1, kind.operation()) : method().equals("GET") ? "" : "{}";
    }

    private boolean isToolCall() {
        return mcp && kind != Kind.LISTEN;
    }
}
