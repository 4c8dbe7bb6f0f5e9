import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ALLOWED, allowing } from "../../connect/allowed.ts";
import { shownPath } from "../../connect/client-files.ts";
import type { ServerEntry } from "../../connect/client-files.ts";
import { CLIENTS } from "../../connect/clients.ts";
import type { App } from "../../connect/clients.ts";
import { serversOf } from "../../connect/connect.ts";
import { mergeEntry } from "../../connect/merge-entry.ts";
import { isOwn, leadsTo } from "../../connect/own-entry.ts";
import { parseClientFile } from "../../connect/parse-client-file.ts";
import { entriesText } from "../../connect/write-entries.ts";
import { localFolder } from "../../local/state.ts";
import { oneLine } from "../../pin/report.ts";
import type { Project } from "../../project/config.ts";
import { withSetting } from "../../project/edit-config.ts";
import { editFile } from "../../project/edit-vars.ts";
import type { Listed, ServerList } from "./server-list.ts";

/** Throws if the Worker's name stands for something in the client's file that it does not replace. */
export function refuseNamesake(
  { path, servers }: ServerList,
  worker: string,
  root: string,
  old: Listed[],
): void {
  const found = servers.find(({ name }) => name === worker);
  if (!found || old.some(({ name }) => name === worker)) return;
  const { entry, disabled } = found;
  const has = `${shownPath(path)} has`;
  if (!isOwn(entry))
    throw new Error(`${has} another server named ${worker}. Pass another --worker.`);
  if (disabled)
    throw new Error(`${has} ${worker} turned off. Turn it on, or pass another --worker.`);
  if (!leadsTo(entry as ServerEntry, worker, root)) {
    throw new Error(
      `${has} an entry named ${worker} that does not lead to this folder's Worker. Remove it, or pass another --worker.`,
    );
  }
}

/** Keeps a client's file, with its keys, where git ignores it. Returns the copy's path. */
function backUp(root: string, path: string, text: string): string {
  const folder = join(localFolder(root), "replaced", new Date().toISOString().replaceAll(":", ""));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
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
  const shown = shownPath(path);
  if (!write) {
    console.log(`\nIn ${shown}, this replaces ${names}. To have that done, add --write.`);
    return console.log(
      entriesText({ path, list: app.file.list, entries: { [worker]: entry } }).trimEnd(),
    );
  }
  const there = servers.find((one) => one.name === worker && isOwn(one.entry));
  // A server of the user's own list must not end up in that of one project.
  const { list } = there ?? old.toSorted((a, b) => a.list.length - b.list.length)[0]!;
  // An entry that is there keeps its settings, and only gains the time that a slower tool needs.
  const value = there ? mergeEntry(entry, there.entry as ServerEntry) : entry;
  let copy = "";
  editFile(path, (text) => {
    // The entry comes first, so that the list is never empty.
    let edited = withSetting(path, text, [...list, worker], value);
    for (const one of old.filter((one) => one.name !== worker || one.list !== list))
      edited = withSetting(path, edited, [...one.list, one.name], undefined);
    const allowed = allowing(parseClientFile(path, text), [worker]);
    if (allowed) edited = withSetting(path, edited, ALLOWED, allowed);
    copy = shownPath(backUp(project.root, path, text));
    return edited;
  });
  console.log(`\nIn ${shown}, ${worker} has replaced ${names}. The old file is in ${copy}.`);
  console.log(app.advice ?? "Start the client again to use it.");
}
