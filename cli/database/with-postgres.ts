import connect from "postgres";
import type { TransactionSql } from "postgres";

/** Runs `use` in a read-only transaction. No error holds the URL, which has the password. */
export async function withPostgres<Result>(
  url: string,
  use: (session: TransactionSql) => Promise<Result>,
): Promise<Result> {
  const options = { max: 1, connect_timeout: 10, fetch_types: false, prepare: false };
  const client = connect(url, { ...options, onnotice: () => {} });
  try {
    const { result } = await client.begin(
      "isolation level repeatable read read only",
      async (session) => {
        // Compiling the catalogue's queries would take longer than running them.
        await session.unsafe("set local statement_timeout = '60s'; set local jit = off");
        return { result: await use(session) };
      },
    );
    return result;
  } catch (error) {
    const { host, pathname } = new URL(url);
    const { message, code } = error as NodeJS.ErrnoException;
    // oxlint-disable-next-line preserve-caught-error -- TOOLMASK_DEBUG prints a cause whole.
    throw new Error(`PostgreSQL at ${host}${pathname} cannot be read: ${message || code}`);
  } finally {
    await client.end({ timeout: 1 });
  }
}
