import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { readRepository } from "../masks/github/repository.ts";

export default serve({ name: "github", masks: readRepository, state: conversations() });
