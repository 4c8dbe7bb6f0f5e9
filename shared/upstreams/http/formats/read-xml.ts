import { parser } from "sax";
import { Unreadable } from "./document.ts";
import { keptCounter, tooMuch, typedText } from "./wanted.ts";
import type { Wanted } from "./wanted.ts";

// The parser limits a token only between two writes.
const CHUNK = 32 * 1024;
const MAX_TOKEN = 256 * 1024;
const MAX_DEPTH = 100;
const MAX_ATTRIBUTES = 500;
/** The field for an element's own text, beside its attributes and children. */
const TEXT = "#text";

type Values = Map<string, unknown[]>;

/** An element that is being read. Without `wanted`, all of it is kept as text. */
interface Element {
  wanted: Wanted | undefined;
  text: string[];
  /** By field: what has its very name, and what has it as an attribute or after a prefix. */
  exact?: Values;
  alike?: Values;
  /** Where its value goes. */
  siblings: unknown[];
  isNil?: boolean;
}

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);
const holdsFields = (wanted?: Wanted): boolean => !wanted || wanted.fields.size > 0;

/** Where the value of a child or an attribute goes and what is wanted of it, if anything is. */
function placeIn(parent: Element, name: string): Pick<Element, "siblings" | "wanted"> | undefined {
  const fields = parent.wanted?.fields;
  const key = fields?.has(name) ? name : localName(name.replace(/^@/, ""));
  const field = fields?.get(key);
  if (fields && !field) return undefined;
  const values = key === name ? (parent.exact ??= new Map()) : (parent.alike ??= new Map());
  if (!values.has(key)) values.set(key, []);
  return { siblings: values.get(key), wanted: field?.item ?? field };
}

function valueOf({ wanted, text: parts, exact, alike, isNil }: Element): unknown {
  const joined = parts.join("");
  // Text that starts on a line of its own is indented, and any other keeps its spaces.
  const text = /^[ \t]*\n/.test(joined) ? joined.trim() : joined;
  if (!wanted) {
    const found = [...(alike ?? []), ...(exact ?? [])];
    if (found.length === 0) return text;
    if (text.trim()) found.push([TEXT, [text]]);
    return Object.fromEntries(found.map(([name, all]) => [name, all.length > 1 ? all : all[0]]));
  }
  if (!holdsFields(wanted) || isNil) return typedText(text, wanted);
  const record: Record<string, unknown> = {};
  for (const [name, field] of wanted.fields) {
    const all = name === TEXT ? [typedText(text, field)] : (exact?.get(name) ?? alike?.get(name));
    if (field.item) record[name] = all ?? [];
    else if (all && all.length > 1)
      throw new Unreadable(`${all.length} of <${name}> where \`response\` has one. Use v.array()`);
    else if (all?.[0] !== undefined) record[name] = all[0];
    else if (field.types.has("null")) record[name] = null;
  }
  return record;
}

/**
 * XML text as an object that has the root element as its field, with only what is wanted. A DTD is
 * never read, so an entity that it defines is an error.
 */
export function readXml(text: string, wanted?: Wanted): Record<string, unknown> {
  const keep = keptCounter("XML");
  const top: Element = { wanted, text: [], siblings: [] };
  const open = [top];
  // The depth inside an element that is not wanted, or inside one that is wanted as text.
  let [skipped, attributes] = [0, 0];

  const sax = parser(true, { maxBufferLength: MAX_TOKEN });
  sax.onerror = ({ message }) => {
    throw new Unreadable(`broken XML in line ${sax.line + 1}: ${message.split("\n", 1)[0]}`);
  };
  sax.onattribute = () => {
    if (++attributes > MAX_ATTRIBUTES)
      throw tooMuch("XML", `${MAX_ATTRIBUTES} attributes in a tag`);
  };
  sax.onopentag = (tag) => {
    attributes = 0;
    if (open.length + skipped > MAX_DEPTH) throw tooMuch("XML", `${MAX_DEPTH} levels`);
    const parent = open.at(-1)!;
    const place = skipped === 0 && placeIn(parent, tag.name);
    if (!place && parent === top)
      throw new Unreadable(`the root element <${tag.name}>, which \`response\` does not name`);
    if (!place) {
      skipped++;
      return;
    }
    const element: Element = { ...place, text: [] };
    open.push(element);
    keep(holdsFields(place.wanted) ? 1 : 0, place.wanted?.fields.size || 1);
    for (const [name, value] of Object.entries(tag.attributes)) {
      if (name.endsWith(":nil")) element.isNil = value === "true" || value === "1";
      else if (!/^xmlns(:|$)/.test(name)) {
        const own = placeIn(element, `@${name}`);
        own?.siblings.push(own.wanted ? typedText(value, own.wanted) : value);
      }
    }
  };
  sax.onclosetag = () => {
    if (skipped > 0) skipped--;
    else open.at(-1)!.siblings.push(valueOf(open.pop()!));
  };
  sax.ontext = sax.oncdata = (part) => {
    const { wanted: here, text: parts } = open.at(-1)!;
    // Markup inside text, such as <i>, gives its words.
    if (holdsFields(here) && (skipped > 0 || (here && !here.fields.has(TEXT)))) return;
    // The parser builds text from small pieces, which take many times its size until it is searched.
    if (parts.push(part.replace("\0", "")) > 1) keep(0, 1);
  };

  for (let at = 0, end; at < text.length; at = end) {
    end = at + CHUNK + (text[at + CHUNK - 1] === "\r" && text[at + CHUNK] === "\n" ? 1 : 0);
    sax.write(text.slice(at, end).replace(/\r\n?/g, "\n"));
  }
  sax.close();
  return valueOf(top) as Record<string, unknown>;
}
