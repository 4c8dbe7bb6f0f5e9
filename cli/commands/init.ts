import type { Command } from "commander";

export function addInit(program: Command): void {
  program
    .command("init [folder]")
    .description("Make a project, or add toolmask to one. No file is replaced")
    .option("--from <source>", "toolmask's git URL, tarball or checkout (default: this one's)")
    .addHelpText("after", "\nExample:\n  toolmask init\n  toolmask init my-tools")
    .action(async (folder: string = ".", { from }: { from?: string }) =>
      (await import("../scaffold/init.ts")).init(folder, from),
    );
}
