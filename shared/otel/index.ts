// OpenTelemetry is optional. Without it a build fails here, and wrangler prints 70 columns of the line.
import "@opentelemetry/core"; // npm i @opentelemetry/otlp-transformer

export { otel } from "./otel.ts";
export type { OtelOptions } from "./settings.ts";
