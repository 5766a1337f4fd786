package dev.tallygate.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** An open connection to one server or to a cluster, on which the script can be run. It never reconnects. */
final class Server {
    /** The name of a single server's only shard. */
    static final String WHOLE = "server";

    private static final byte[] SCRIPT =
            ("local function run_slots(...)\n" + source("slots.lua") + "end\n" + source("spend.lua")).getBytes(UTF_8);

    private final StatefulConnection<byte[], byte[]> connection;
    final RedisClusterAsyncCommands<byte[], byte[]> commands;
    private final @Nullable Partitions partitions;
    private final Map<String, StatefulConnection<?, ?>> shards;
    private final String digest;

    /**
     * @param partitions of a cluster
     * @param shards the connection to each shard that could be reached, by its name
     */
    Server(
            StatefulConnection<byte[], byte[]> connection,
            RedisClusterAsyncCommands<byte[], byte[]> commands,
            @Nullable Partitions partitions,
            Map<String, StatefulConnection<?, ?>> shards) {
        this.connection = connection;
        this.commands = commands;
        this.partitions = partitions;
        this.shards = shards;
        digest = commands.digest(SCRIPT);
    }

    boolean isCluster() {
        return partitions != null;
    }

    /** Whether a command for this hash slot would be sent at all. */
    boolean isOpen(int hashSlot) {
        StatefulConnection<?, ?> shard = shards.get(shardOf(hashSlot));
        return shard != null && shard.isOpen();
    }

    /** Names the primary that serves a hash slot. */
    String shardOf(int hashSlot) {
        RedisClusterNode primary = partitions == null ? null : partitions.getMasterBySlot(hashSlot);
        return primary == null ? WHOLE : primary.getNodeId();
    }

    CompletionStage<byte[]> run(byte[][] keys, byte[] arguments) {
        return commands.<byte[]>evalsha(digest, ScriptOutputType.VALUE, keys, arguments)
                .exceptionallyCompose(failure -> failure instanceof RedisNoScriptException
                        ? commands.eval(SCRIPT, ScriptOutputType.VALUE, keys, arguments)
                        : CompletableFuture.failedStage(failure));
    }

    void close() {
        connection.close();
    }

    static String source(String name) {
        try (InputStream source = requireNonNull(Server.class.getResourceAsStream(name))) {
            return new String(source.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
