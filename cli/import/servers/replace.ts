import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { CLIENTS } from "../../connect/clients.ts";
import type { App } from "../../connect/clients.ts";
import { serversOf } from "../../connect/connect.ts";
import { entriesText } from "../../connect/write-entries.ts";
import { oneLine } from "../../pin/report.ts";
import type { Project } from "../../project/config.ts";
import { withSetting } from "../../project/edit-config.ts";
import { editFile } from "../../project/edit-vars.ts";
import type { Listed, ServerList } from "./server-list.ts";

/** Whether an entry leads to a Worker, as `import` and `connect` write them. */
export const isOwn = ({ entry }: Listed): boolean =>
  /toolmask(\.js)?","stdio"|TOOLMASK_KEY/.test(JSON.stringify(entry));

/** Keeps a client's file, with its keys, where git ignores it. Returns the copy's path. */
function backUp(root: string, path: string, text: string): string {
  const folder = join(root, ".toolmask", "replaced", new Date().toISOString().replaceAll(":", ""));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, ".gitignore"), "*\n");
  writeFileSync(join(folder, basename(path)), text, { flag: "wx", mode: 0o600 });
  return join(folder, basename(path));
}

/** Prints the Worker's entry, or with `write` puts it in the client's file in place of the `old` ones. */
export async function replaceEntries(
  project: Project,
  worker: string,
  { path, client, servers }: ServerList,
  old: Listed[],
  write = false,
): Promise<void> {
  const app: App = CLIENTS[client];
  const [server] = await serversOf(project, [worker], { client, stdio: true });
  const entry = app.entry(server!);
  const names = oneLine(old.map(({ name }) => name).join(", "));
  const shown = relative(".", path).startsWith("..") ? path : relative(".", path);
  if (!write) {
    console.log(`\nIn ${shown}, this replaces ${names}. To have that done, add --write.`);
    return console.log(
      entriesText({ path, list: app.file.list, entries: { [worker]: entry } }).trimEnd(),
    );
  }
  // A server of the user's own list must not end up in that of one project.
  const { list } = old.toSorted((a, b) => a.list.length - b.list.length)[0]!;
  const isThere = servers.some((one) => one.name === worker && isOwn(one));
  editFile(path, (text) => {
    // The entry comes first, so that the list is never empty.
    let edited = isThere ? text : withSetting(path, text, [...list, worker], entry);
    for (const one of old.filter(({ name }) => name !== worker))
      edited = withSetting(path, edited, [...one.list, one.name], undefined);
    const copy = relative(".", backUp(project.root, path, text));
    console.log(`\nIn ${shown}, ${worker} has replaced ${names}. The old file is in ${copy}.`);
    return edited;
  });
  console.log(app.advice ?? "Start the client again to use it.");
}
