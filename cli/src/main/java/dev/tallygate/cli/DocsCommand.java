package dev.tallygate.cli;

import dev.tallygate.page.Language;
import dev.tallygate.page.PublicPage;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "docs", description = "Print a policy's public rate-limit page, in Markdown.")
@SuppressWarnings("NullAway.Init")
final class DocsCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Mixin
    private PolicyFile policyFile;

    @Option(names = "--lang", paramLabel = "en|es", defaultValue = "en", description = "The page's language.")
    private Language language;

    @Override
    public void run() {
        PrintWriter out = spec.commandLine().getOut();
        out.print(PublicPage.write(policyFile.load(), language));
        Output.finish(out);
    }
}
