import { parse } from "shell-quote";
import { split } from "shlex";

export interface Words {
  /** What follows `curl`. A variable with no value stands in them as `{NAME}`. */
  args: string[];
  /** The values of the variables that it names. */
  variables: Map<string, string>;
  /** The text of a here-document. */
  input?: string;
}

type Env = Record<string, string | undefined>;

const MAX_LENGTH = 1_000_000;
const CURL = /(^|[/\\])curl(\.exe)?$/i;
// Three letters at least, since %C3%A9 is no variable.
const WINDOWS_VARIABLE = /%([A-Z_]{3,}\w*)%/g;
// As the one group of a split, so that every second part is quoted.
const QUOTED = /(\$'[^'\\]*(?:\\[^][^'\\]*)*'|'[^']*'|"[^"\\]*(?:\\[^][^"\\]*)*"|\\\S)/;
const SUBSTITUTION = /\$\([^()]*\)|`[^`\n]+`/g;
const HERE_DOCUMENT = /^<<-?\s*(['"]?)(\w+)\1([^\n]*)\n([^]*?)\n\s*\2\s*$/;

/** Undoes what editors, web pages and chats do to a command. */
function tidied(text: string): string {
  const straight = /['"]/.test(text) ? text : text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  return straight
    .replace(/\r\n?/g, "\n")
    .replace(/^\uFEFF/, "")
    .replace(/^```.*$/gm, "")
    .replace(/^(\s*#.*\n)+/, "")
    .replace(/^(\s*)[$%>] /, "$1")
    .trim();
}

/** As browsers write for cmd: a caret escapes any character, and a line end after it is dropped. */
function cmdWords(text: string): string[] {
  return split(text.replace(/\^\n?([^])/g, "$1"));
}

function bashWords(text: string, value: (name: string) => string): string[] {
  const parts = text.split(QUOTED).map((part, at) => {
    if (/^(\$?'|\\\S$)/.test(part) && at % 2 === 1) return part;
    // The output of another command can only be had by running it.
    const plain = part.replace(SUBSTITUTION, "{OUTPUT}").replace(/\$env:(?=\w)/gi, "$");
    if (at % 2 === 1) return plain;
    return plain.replaceAll("\u00A0", " ").replace(/[\\`][ \t]+\n|`\n|(?<=\s)\\[ \t]+(?=-)/g, " ");
  });
  const inert = parts.join("");
  const entries = parse(inert, (name) => (name ? value(name.replace(/:?[-=?].*/s, "")) : "$"));
  // That parser passes over a quote that is never closed, and this one throws.
  if (!entries.some((entry) => typeof entry === "object" && "comment" in entry)) split(inert);
  const words: string[] = [];
  for (const entry of entries) {
    if (typeof entry === "string") words.push(entry);
    else if ("pattern" in entry) words.push(entry.pattern);
    else if ("op" in entry && words.some((word) => CURL.test(word))) {
      if (!/^(\||>|>>|>&|&>|;|&&|\|\|)$/.test(entry.op))
        throw new Error(`The command has ${entry.op} outside quotes. Put that value in quotes.`);
      // The 2 of 2>/dev/null.
      if (entry.op.startsWith(">") && /\s[12]>/.test(inert) && /^[12]$/.test(words.at(-1)!))
        words.pop();
      break;
    }
  }
  return words;
}

/** Splits a pasted command as bash, cmd or PowerShell would. Nothing in it is run. */
export function shellWords(pasted: string, env: Env): Words {
  if (pasted.length > MAX_LENGTH) throw new Error("The command has over 1,000,000 characters.");
  const whole = tidied(pasted);
  const hereAt = whole.indexOf("<<");
  const here = hereAt < 0 ? null : HERE_DOCUMENT.exec(whole.slice(hereAt));
  const text = here ? whole.slice(0, hereAt) + here[3]! : whole;
  const known = new Map(Object.entries(env));
  const variables = new Map<string, string>();
  const value = (name: string): string => {
    const found = known.get(name);
    if (found) variables.set(name, found);
    return found || `{${name}}`;
  };
  const read = (): string[] => {
    try {
      const isCmd = /^[^']*\s\^["\n]/.test(text);
      const words = isCmd ? cmdWords(text) : bashWords(text, value);
      // cmd has no single quotes.
      if (!isCmd && text.includes("'")) return words;
      return words.map((word) => word.replace(WINDOWS_VARIABLE, (_, name) => value(name)));
    } catch (error) {
      if (!(error as Error).message.startsWith("Got EOF")) throw error;
      throw new Error("The command ends inside a quote. Paste all of it.", { cause: error });
    }
  };

  const first = read();
  const start = first.findIndex((word) => CURL.test(word));
  if (start < 0)
    throw new Error('That is no curl command. In a browser, choose "Copy as cURL" for a request.');
  // Such as `export TOKEN=…` on the line above.
  for (const word of first.slice(0, start)) {
    const [, name, given] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (name) known.set(name, given);
  }
  const words = read();
  const input = here?.[1]
    ? here[4]
    : here?.[4]!.replace(/\$\{?(\w+)\b\}?/g, (_, name) => value(name));
  return { args: words.slice(words.findIndex((word) => CURL.test(word)) + 1), variables, input };
}
