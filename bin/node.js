// `node bin/node.js ...` is `node ...` on a Node that is new enough. The npm scripts go through it.
import { launch } from "./launcher.js";

launch(process.argv.slice(2));
