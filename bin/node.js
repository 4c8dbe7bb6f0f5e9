// `node bin/node.js ...` is `node ...` on a Node that is new enough. The npm scripts go through it.
import { launch } from "./launcher.js";

// So that "toolmask" is the source, and not what was last built.
process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --conditions=toolmask-source`;
launch(process.argv.slice(2));
