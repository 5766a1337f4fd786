package dev.tallygate.acceptance.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tallygate.acceptance.soak.Evidence.Call;
import dev.tallygate.acceptance.soak.Evidence.Outcome;
import dev.tallygate.acceptance.support.LeakCheck;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(LeakCheck.class)
class SoakTest {
    @Test
    void aRoundOfEveryFaultBreaksNoPromise(@TempDir Path folder) throws IOException {
        // A window that outlasts the test has callers reach their limits however slow the machine is.
        Rules rules = new Rules(Duration.ofHours(1));
        Evidence evidence;
        try (Soak soak = new Soak(rules, folder, policy -> EmbeddedMember.start(folder, policy))) {
            evidence = soak.run(1, new Soak.Length(150, Duration.ZERO));
        }

        assertThat(Judge.findings(evidence, rules)).isEmpty();
        assertThat(evidence.calls().stream().map(Call::outcome))
                .contains(Outcome.REFUSED, Outcome.HUNG_UP, Outcome.BROKEN);
        assertThat(evidence.calls().stream()
                        .filter(call -> call.outcome() == Outcome.ANSWERED)
                        .map(Call::kind))
                .contains(Kind.values());
        assertThat(evidence.freeJobSlots())
                .as("a reload excuses no slot")
                .filteredOn(free -> evidence.due(free) == Rules.JOB_SLOTS)
                .hasSizeGreaterThanOrEqualTo(Caller.PEOPLE.size());
    }
}
