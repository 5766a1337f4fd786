package dev.tallygate.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tallygate.load.PolicyLoader;
import dev.tallygate.policy.Policy;
import dev.tallygate.policy.StoredOverride;
import dev.tallygate.store.MemoryOverrides;
import dev.tallygate.store.OverrideStore;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OverridesTest {
    private static final Policy POLICY =
            PolicyLoader.parse("budgets: { write: { per: org, limit: 5/hour } }", Path.of("policy.yaml"), Map.of());
    private static final Map<String, String> LIMITS = Map.of("write", "9/hour");

    @Test
    void allTogetherAreBoundedInCharacters() {
        StoredOverride large =
                new StoredOverride("large", Map.of("org", "a"), Map.of("gone", "x".repeat(1_999_960)), null);
        OverrideStore store = new MemoryOverrides(List.of(large), (removed, added) -> {});
        try (Reloader reloader = new Reloader(POLICY, InstantSource.system());
                Overrides overrides = new Overrides(store, reloader.live(), InstantSource.system())) {
            overrides.set(Map.of("org", "org-a"), LIMITS, null).join();

            assertThatThrownBy(overrides.set(Map.of("org", "org-b"), LIMITS, null)::join)
                    .hasMessageContaining("2000000 characters in all");
            assertThat(store.read()).hasSize(2);
        }
    }
}
