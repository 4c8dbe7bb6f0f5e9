import { resolve } from "node:path";

const FORM = "postgres://user:password@host:5432/database";

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new Error("The URL has a % that starts no escape. Write it as %25.");
  }
}

/** A #, / or ? in the password has ended the host early, and left the @ after it. */
function isCutShort({ username, pathname, search, hash }: URL): boolean {
  const query = search.replace(/[?&](user|password)=[^&]*/g, "");
  return hash !== "" || pathname.includes("@") || (!username && query.includes("@"));
}

/**
 * The URL in the one form that this command and local runs both take, and the schema that Prisma's
 * `?schema=` names. No error quotes the URL, since any part of a mistyped one may be the password.
 */
export function postgresUrl(source: string): { url: string; database: string; schema?: string } {
  const text = source.trim().replace(/^(jdbc:)?postgres(ql)?(\+\w+)?:/i, "postgres:");
  if (!text.startsWith("postgres:"))
    throw new Error(`Only PostgreSQL and D1 can be imported, as ${FORM} or d1:<binding>.`);
  const given = URL.parse(text);
  if (!given?.hostname || /[,%]/.test(given.hostname) || isCutShort(given)) {
    throw new Error(
      `Write the URL as ${FORM}, with one host. In a password, write # as %23, / as %2F and ? as %3F.`,
    );
  }
  const { searchParams: query } = given;
  const user = decoded(given.username) || query.get("user") || process.env.PGUSER;
  if (!user) throw new Error(`The URL names no user. Write it as ${FORM}.`);
  // The local Hyperdrive insists on a password, which a server that trusts the user ignores.
  const password =
    decoded(given.password) || query.get("password") || process.env.PGPASSWORD || "none";
  const database = decoded(given.pathname.slice(1)) || user;

  const [name, secret, path] = [user, password, database].map(encodeURIComponent);
  const url = new URL(
    `postgres://${name}:${secret}@${given.hostname}:${given.port || 5432}/${path}`,
  );
  // As in psql. The driver's own default would send everything in the clear.
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(given.hostname);
  const usual = /^(true|require)$/.test(query.get("ssl") ?? "") ? "require" : local ? "" : "prefer";
  const mode = query.get("sslmode") ?? process.env.PGSSLMODE ?? usual;
  if (mode) url.searchParams.set("sslmode", mode);
  const root = query.get("sslrootcert");
  // Later commands may run in another folder.
  if (root) url.searchParams.set("sslrootcert", root === "system" ? root : resolve(root));
  return { url: url.href, database, schema: query.get("schema") ?? undefined };
}
