import { serve } from "toolmask";
import { readRepository } from "../masks/github/repository.ts";

export default serve({ name: "github", masks: readRepository });
