export function page(_request: Request): Response {
  return new Response("Not found.", { status: 404 });
}
