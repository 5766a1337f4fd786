package dev.tallygate.cli;

import dev.tallygate.schema.PolicySchema;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "schema", description = "Print the JSON Schema of a policy, for an editor to complete and check it.")
@SuppressWarnings("NullAway.Init")
final class SchemaCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        PrintWriter out = spec.commandLine().getOut();
        out.println(PolicySchema.text().strip());
        Output.finish(out);
    }
}
