import type { ProjectOptions } from "../arguments.ts";

export interface Against {
  name: string;
  /** A local Worker or a URL. Without one, the name is a wording in the packs. */
  place?: string | URL;
}

export interface EvalOptions extends ProjectOptions {
  model?: string[];
  judge?: string;
  registry?: boolean;
  url?: URL;
  header?: Headers;
  against?: Against[];
  allowWrites?: string[];
  upstream?: URL;
  upstreamHeader?: Headers;
  repeats: number;
  concurrency: number;
  retries: number;
  threshold: number;
  json?: string;
  junit?: string;
  resume?: boolean;
  check?: boolean;
}
