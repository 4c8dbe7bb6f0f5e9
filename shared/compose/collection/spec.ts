import * as v from "valibot";
import { GuardRule } from "../../policy/guard.ts";
import type { TypeName } from "../../upstreams/sql/types.ts";
import { unknownOption } from "../narrow/spec.ts";
import { COMPARISONS, Filters } from "../query/grammar.ts";

const Name = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const Text = v.optional(Name);
const Count = v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)));
const Scalar = v.union([v.string(), v.number(), v.boolean()]);
/** From paths in the source's input to the values to send there. */
const Sent = v.optional(v.record(v.string(), Scalar));

type Present = Exclude<TypeName, `${string}?` | `${string}[]`>;
/** Any column may be empty in a row. `[]` makes it a list. */
export type ColumnType = Present | `${Present}[]`;
const Type = v.custom<ColumnType>((type) => typeof type === "string", "must be a type's name");

// Rows come from outside, so nothing is known of them until a column has been read.
// oxlint-disable-next-line typescript/no-explicit-any
type Compute = (row: any) => unknown;

const ColumnSpec = v.strictObject(
  {
    /** Default: "text". */
    type: v.optional(Type),
    /** A dotted path in a row, or a function of it. Default: the column's name. */
    from: v.optional(v.union([Name, v.custom<Compute>((from) => typeof from === "function")])),
    description: Text,
    /** For each filter that the source can do, the path in its input that takes the value. */
    filter: v.optional(v.record(v.picklist([...COMPARISONS, "contains", "starts_with"]), Name)),
    /** For a source whose filters take a time as a count since 1970. */
    epoch: v.optional(v.picklist(["seconds", "milliseconds"])),
    /** What to send so that the source sorts by this column. */
    sort: v.optional(v.strictObject({ ascending: Sent, descending: Sent }, unknownOption)),
  },
  unknownOption,
);

const ArgumentSpec = v.strictObject(
  {
    fixed: v.optional(v.unknown()),
    /** The system argument that fills it. */
    system: Text,
    /** The name under which the model sets it. */
    name: Text,
    description: Text,
    /** Default: "string". */
    type: v.optional(v.picklist(["string", "integer", "number", "boolean", "strings"])),
    enum: v.optional(v.pipe(v.array(v.string()), v.nonEmpty("must not be empty"))),
    maxLength: Count,
    required: v.optional(v.literal(true)),
    default: v.optional(Scalar),
    /** Sent in place of `default` when the query filters or groups by the column of the same name. */
    all: v.optional(Scalar),
    guard: v.optional(GuardRule),
  },
  unknownOption,
);

const PagesSpec = v.strictObject(
  {
    /** "link" reads the Link header, so an HTTP operation needs `full: true`. */
    by: v.picklist(["link", "cursor", "page", "offset"]),
    /** The path in the source's input that names the page. */
    argument: Name,
    /** What to send so that each page is as large as it can be. */
    size: Sent,
    /** The number of the first page. Default: 1, or 0 for an offset. */
    first: v.optional(v.number()),
    /** The path in the result of the next cursor or link, or of the cursor in the page's last row. */
    next: Text,
    nextInLastRow: Text,
    /** The path in the result of a flag that is true while there are more pages. */
    more: Text,
    /** The same for a flag that is true on the last page. */
    isLast: Text,
    /** The path in the result of the number of rows on all pages. */
    total: Text,
  },
  unknownOption,
);

export const CollectionSpec = v.strictObject(
  {
    name: Name,
    version: Text,
    title: Text,
    description: Name,
    examples: v.optional(v.array(v.record(v.string(), v.unknown()))),
    /** By their dotted paths in the source's input. */
    arguments: v.optional(v.record(v.string(), ArgumentSpec)),
    /** The path of the list in a result. Default: its only list. "[]" takes each block as a row. */
    rows: Text,
    /** Leave it out when one result holds all rows. */
    pages: v.optional(PagesSpec),
    /** The model can see, filter, sort and group by only these. */
    columns: v.record(v.string(), v.union([Type, ColumnSpec])),
    /** The columns that are sent unasked. Default: all. */
    show: v.optional(v.pipe(v.array(v.string()), v.nonEmpty("must not be empty"))),
    /** The columns that identify a row, so that one that moves between pages counts once. */
    key: v.optional(v.union([Name, v.pipe(v.array(Name), v.nonEmpty("must not be empty"))])),
    /** Filters that always hold. */
    where: Filters,
    /** The rows in an answer. Default: 20, and at most 100. */
    limit: v.optional(v.strictObject({ default: Count, max: Count }, unknownOption)),
    /** The most that one call reads. Default: 50,000 rows, 40 pages, 32 MiB and 20 seconds. */
    limits: v.optional(
      v.strictObject({ rows: Count, pages: Count, bytes: Count, ms: Count }, unknownOption),
    ),
    /** Prompts for the source's failures, by the keys of a mask's `errors`. */
    errors: v.optional(v.record(v.string(), v.string())),
    scopes: v.optional(v.array(v.string())),
    budget: v.optional(v.number()),
  },
  unknownOption,
);

export type CollectionSpec = v.InferInput<typeof CollectionSpec>;
export type ColumnSpec = v.InferInput<typeof ColumnSpec>;
export type SourceArgument = v.InferInput<typeof ArgumentSpec>;
export type PagesSpec = v.InferInput<typeof PagesSpec>;
