import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { editFile } from "../masks/files/edit-file.ts";

export default serve({ name: "smart-edit", masks: [editFile], state: conversations() });
