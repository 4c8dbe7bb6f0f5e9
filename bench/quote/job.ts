/** What every server's tool has in common. */
export const SYMBOL = /^[A-Z0-9.^=-]{1,12}$/;
export const SYMBOL_HELP = "A ticker symbol, such as AAPL.";
export const DESCRIPTION = "Gives the latest price of one stock.";
export const BASE_URL = "http://quotes.invalid";
export const TENANT = "acme";

export type Price = { symbol: string; price: number; currency: string };

export const PRICE: Price = { symbol: "AAPL", price: 187.42, currency: "USD" };

export interface Env {
  UPSTREAM: { fetch: (url: string, init: RequestInit) => Promise<Response> | Response };
  API_KEY: string;
}

export interface Context {
  env: Env;
  tenant: string;
}

export function toolNames(count: number): string[] {
  return Array.from({ length: count }, (_, at) => (at ? `stock_price_${at + 1}` : "stock_price"));
}

export async function fetchPrice(
  symbol: string,
  { env, tenant }: Context,
  signal?: AbortSignal,
  read = (response: Response): Promise<{ quote: Price }> => response.json(),
): Promise<Price> {
  const url = `${BASE_URL}/quotes/${encodeURIComponent(symbol)}`;
  const response = await env.UPSTREAM.fetch(url, { headers: { "x-tenant-id": tenant }, signal });
  if (!response.ok) throw new Error(`The upstream answered ${response.status}.`);
  const { quote } = await read(response);
  return { symbol: quote.symbol, price: quote.price, currency: quote.currency };
}
