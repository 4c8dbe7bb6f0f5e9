export { otel } from "./otel.ts";
export type { OtelOptions } from "./settings.ts";
