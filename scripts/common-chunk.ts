// The build adds these imports to every file, which puts them in one chunk. Nearly every command needs them all, and
// Node takes longer to find and link a module than to read it.
import '../src/cli/command.ts';
import '../src/cli/output.ts';
import '../src/cli/stdin.ts';
import '../src/runtime/hermes/home.ts';
import '../src/runtime/base/settings.ts';
import '../src/runtime/workflows/catalog.ts';
import '../src/runtime/workflows/option-help.ts';
