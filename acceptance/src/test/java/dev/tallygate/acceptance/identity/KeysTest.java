package dev.tallygate.acceptance.identity;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class KeysTest extends SourcesFixture {
    @Test
    void aPlanThatThePolicyDoesNotNameIsReportedBeforeItsKeyIsUsed() {
        write("keys.csv", "key,person,plan\nsecret-1,1,FREE\nsecret-2,2,\nsecret-3,3,fre\nsecret-4,4,gold\n");

        start(
                "keys: keys.csv\ndefault_plan: free",
                "capacities: { runs: { running: { free: 1 } } }",
                "overrides: { when: { plan: gold }, limits: { calls: 20/day } }");

        assertThat(log())
                .containsOnlyOnce("keys.csv:4: the policy does not name")
                .contains("Such keys: 1");
        isServed(bearer("secret-3"), 8);
    }
}
