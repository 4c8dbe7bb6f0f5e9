import { PRICE } from "./job.ts";

/** A wide quote, with as many days of history as bring it to about `bytes`. */
export function quoteBody(bytes: number, unicode = false): string {
  const fields = Array.from({ length: 85 }, (_, at) => [
    `marketField${at}`,
    [at * 1234.56, `value number ${at}`, at % 2 === 0, at * 1_000_003][at % 4],
  ]);
  const quote = { ...Object.fromEntries(fields), ...PRICE };
  const history = [];
  for (let size = JSON.stringify(quote).length; size < bytes;) {
    const day: number = history.length;
    const cents = 10_000 + ((day * 7919) % 9000);
    const row = {
      date: new Date(day * 86_400_000).toISOString().slice(0, 10),
      open: cents / 100,
      high: (cents + 211) / 100,
      low: (cents - 173) / 100,
      close: (cents + 37) / 100,
      volume: cents * 3571,
      note: unicode && day % 20 === 0 ? "Dividende versée : 0,25 €" : undefined,
    };
    history.push(row);
    size += Buffer.byteLength(JSON.stringify(row)) + 1;
  }
  return JSON.stringify({ quote, history });
}
